package dev.headpond.internal.map;

import dev.headpond.internal.Node;
import dev.headpond.internal.concurrent.Futures;
import dev.headpond.internal.link.Moment;
import dev.headpond.internal.link.RedisKey;
import dev.headpond.internal.link.ScriptCall;
import dev.headpond.internal.read.Generation;
import dev.headpond.internal.read.Key;
import dev.headpond.internal.read.Loaded;
import dev.headpond.internal.read.Loads;
import dev.headpond.internal.read.Source;
import dev.headpond.internal.read.Stored;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A map as the read path sees it: entries carry a version, and the database is right only where nothing is dirty. */
final class MapSource implements Source {
    private static final CompletableFuture<Generation> NO_GENERATION =
            CompletableFuture.completedFuture(Generation.NONE);
    private static final Duration DIRTY_PAUSE = Duration.ofMillis(20);
    private static final byte[] LEASE_MILLIS = ScriptCall.number(Loads.LEASE.toMillis());
    private static final long CHANGED = 0;
    private static final long GRANTED = 1;
    private static final long FULL = 2;

    private final Node node;
    private final MapSettings settings;
    private final Buckets buckets;
    private final Recovery recovery;
    private final Adoption adoption;

    MapSource(Node node, MapSettings settings, Buckets buckets, Recovery recovery, Adoption adoption) {
        this.node = node;
        this.settings = settings;
        this.buckets = buckets;
        this.recovery = recovery;
        this.adoption = adoption;
    }

    @Override
    public RedisKey locate(byte[] text) {
        return buckets.locate(text);
    }

    @Override
    public int jsonAt() {
        return Stored.BODY_AT;
    }

    @Override
    public boolean isCache() {
        return false;
    }

    @Override
    public boolean loadsWithoutRedis() {
        return settings.writesThrough() || settings.staleReadsWithoutRedis();
    }

    @Override
    public CompletableFuture<Generation> generation(long deadline) {
        return NO_GENERATION;
    }

    /** A value is right until it is written, however long Redis keeps it. */
    @Override
    public long millisLeft(byte[] stored, Moment at) {
        return Long.MAX_VALUE;
    }

    @Override
    public CompletableFuture<Grant> lease(Key<?> key, byte @Nullable [] seen, byte[] lease, long deadline) {
        ScriptCall call = new ScriptCall(
                Buckets.LEASE, deadline, buckets.keysOf(key.redis()), Stored.head(seen), lease, LEASE_MILLIS);
        return node.redis().submit(call).thenCompose(result -> {
            long code = (Long) result;
            if (code == GRANTED || code == CHANGED || code == FULL) {
                return CompletableFuture.completedFuture(
                        code == GRANTED ? Grant.GRANTED : code == FULL ? Grant.REFUSED : Grant.READ_AGAIN);
            }
            if (code == Buckets.NEWER_FORMAT) {
                throw buckets.newerFormat();
            }
            // Held, or else dirty. A dirty entry that is no answer is from another timeline, or has vanished. The
            // database must catch up.
            CompletableFuture<Void> wait = code == Buckets.HELD
                    ? recovery.afterHold()
                    : Futures.ended(adoption.store(key.redis(), seen))
                            .thenCompose(stored -> node.timers().after(DIRTY_PAUSE));
            return wait.thenApply(waited -> Grant.READ_AGAIN);
        });
    }

    @Override
    public Fill fill(Loaded loaded, Generation generation, Moment at) {
        return new Fill(
                Write.entry(at.timeline(), loaded.version(), loaded.jsonOrEmpty()),
                settings.idleTtl().toMillis());
    }
}
