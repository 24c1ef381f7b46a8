package dev.headpond.internal.map;

import dev.headpond.HeadpondException;
import dev.headpond.OverloadedException;
import dev.headpond.StoreException;
import dev.headpond.internal.Node;
import dev.headpond.internal.codec.KeyCodec;
import dev.headpond.internal.codec.ValueCodec;
import dev.headpond.internal.concurrent.Futures;
import dev.headpond.internal.concurrent.Timers;
import dev.headpond.internal.link.Redis;
import dev.headpond.internal.link.RedisKey;
import dev.headpond.internal.read.Key;
import dev.headpond.internal.read.Loaded;
import dev.headpond.internal.read.ReadPath;
import dev.headpond.store.TableSpec;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The parts of one map, and what takes several of them.
 *
 * <p>A write waits in its key's {@link Lane}, and goes to Redis in a {@link Fold}, where one script gives it a version
 * and marks it dirty. From then until it is stored there are two copies: the dirty entry, which has no TTL, and one in
 * this node's {@link Backlog}. The {@link Flusher} stores the backlog as {@link Rows}, which refuse older versions, and
 * then marks the entry clean. If the node dies, {@link Adoption} on another stores the entry. If Redis loses it,
 * {@link Recovery} holds everyone back until the backlog is stored.
 */
final class Engine<K, V> {
    private static final Duration FLUSH_PAUSE = Duration.ofMillis(5);

    final Node node;
    final MapSettings settings;
    final ValueCodec<V> values;
    final Buckets buckets;
    final Backlog backlog;
    final Recovery recovery;
    final ReadPath<K, V> reads;

    private final Rows rows;
    private final Flusher flusher;
    private final Adoption adoption;
    private final Loaded.From<K> store;

    Engine(Node node, MapSettings settings, KeyCodec<K> keys, ValueCodec<V> values) {
        this.node = node;
        this.settings = settings;
        this.values = values;
        String name = settings.name();
        requireSafeEviction(node, settings);
        TableSpec.KeyType keyType = keys.isInteger() ? TableSpec.KeyType.INTEGER : TableSpec.KeyType.TEXT;
        this.rows = new Rows(name, settings.store().open(new TableSpec(name, keyType)));
        this.store = wanted -> rows.load(wanted.stream().map(Key::text).toList());
        this.buckets = new Buckets(node, name);
        this.backlog = new Backlog(settings);
        this.flusher = new Flusher(node, settings, buckets, backlog, rows);
        this.adoption = new Adoption(node, settings, buckets, backlog, flusher);
        this.recovery = new Recovery(node, name, buckets, backlog, rows, adoption::review);
        this.reads = new ReadPath<>(
                node, settings.reads(), new MapSource(node, settings, buckets, recovery, adoption), keys, values);
    }

    void start() {
        recovery.start();
        flusher.start();
        Sweeper.start(node, settings, rows);
    }

    private static void requireSafeEviction(Node node, MapSettings settings) {
        String policy = settings.writesThrough() ? null : node.redis().unsafeEviction();
        if (policy != null) {
            throw new HeadpondException("Redis has maxmemory-policy " + policy + ", which can evict writes of "
                    + settings.name() + " before they are stored. Nothing was changed. Set it to noeviction or a"
                    + " volatile-* policy, or use writeThrough.");
        }
    }

    /** Reads through all tiers. The store is called on a thread of Headpond's, so that the caller keeps its deadline. */
    @SuppressWarnings("unchecked")
    CompletableFuture<@Nullable V> read(Key<K> key, Executor steps) {
        Object local = reads.peek(key.user());
        return local != ReadPath.MISS ? CompletableFuture.completedFuture((V) local) : readPastL1(key, steps);
    }

    CompletableFuture<@Nullable V> readPastL1(Key<K> key, Executor steps) {
        return reads.read(key, store, steps, node.workers().blocking(), reads.deadline());
    }

    CompletableFuture<byte[]> readEntry(Key<K> key, Executor steps, long deadline) {
        return reads.readEntry(key, store, steps, node.workers().blocking(), deadline);
    }

    /** Takes a place in the backlog. A full one is waited for only while the database is emptying it. */
    CompletableFuture<Void> reserve(RedisKey key, long weight, long deadline) {
        return Futures.start(() -> {
            requireSafeEviction(node, settings);
            CompletableFuture<Void> place = backlog.places.acquire(weight);
            // Writing a rejected row again is the remedy for it, and must not wait for the room that it takes.
            if (!place.isDone() && backlog.hasRejected(key) && place.cancel(false)) {
                backlog.places.force(weight);
                return CompletableFuture.completedFuture(null);
            }
            if (!place.isDone()) {
                node.timers()
                        .atDeadline(
                                place,
                                // Just before the lane would refuse the call, which could not say why.
                                flusher.failure() == null ? deadline - 2 * Timers.SWEEP.toNanos() : System.nanoTime(),
                                () -> place.completeExceptionally(new OverloadedException("The backlog of "
                                        + settings.name() + " is full: the database is failing, or slower than the"
                                        + " writes. Nothing was changed.")));
            }
            return place;
        });
    }

    /** Stores this node's backlog, and then whatever else is dirty. A hold is waited out: it stores what Redis lost. */
    CompletableFuture<Void> flush(CompletableFuture<Void> earlierWrites) {
        if (node.redis().isClosed()) {
            return CompletableFuture.failedFuture(Redis.closedException());
        }
        long deadline = System.nanoTime() + node.flushTimeout().toNanos();
        CompletableFuture<Void> flushed = earlierWrites
                .thenCompose(unused -> storeBacklog())
                .thenCompose(unused -> recovery.whenOpen(deadline))
                .thenCompose(owed -> storeDirty(owed, owed, deadline))
                .thenRun(this::requireNoRejection);
        return node.timers().failAt(deadline, flushed, this::storeLate);
    }

    /** Only a fresh look proves that all is stored: a walk can miss keys, and Redis can lose them while it runs. */
    private CompletableFuture<Void> storeDirty(List<Recovery.State> owed, List<Recovery.State> now, long deadline) {
        List<Recovery.State> behind = owed.stream()
                .filter(then -> now.get(then.bucket().index()).isDirtyUpTo(then.lastVersion()))
                .toList();
        if (behind.isEmpty()) {
            return CompletableFuture.completedFuture(null);
        }
        return adoption.storeAll(behind, deadline)
                .thenCompose(unused -> node.timers().after(FLUSH_PAUSE))
                .thenCompose(unused -> recovery.whenOpen(deadline))
                .thenCompose(later -> storeDirty(owed, later, deadline));
    }

    private CompletableFuture<Void> storeBacklog() {
        backlog.retryRejected();
        return backlog.hurry();
    }

    private void requireNoRejection() {
        StoreException rejection = backlog.rejection();
        if (rejection != null) {
            throw rejection;
        }
    }

    StoreException storeLate() {
        return new StoreException(
                "The writes of " + settings.name() + " were not confirmed in time. They are kept and retried.",
                flusher.failure());
    }

    void beginClosing() {
        adoption.stop();
        backlog.beginClosing();
    }

    void close(long deadline) {
        Futures.ended(node.timers().failAt(deadline, storeBacklog(), this::storeLate))
                .join();
        flusher.stop();
        recovery.stop();
        reads.close();
        int left = backlog.size();
        if (left > 0) {
            throw new StoreException(
                    left + " writes of " + settings.name() + " were not stored before closing. They stay in Redis, and"
                            + " the next node that builds this map stores them.",
                    flusher.failure() != null ? flusher.failure() : backlog.rejection());
        }
    }
}
