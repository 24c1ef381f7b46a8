package dev.headpond.internal.cache;

import dev.headpond.EncodingException;
import dev.headpond.internal.Node;
import dev.headpond.internal.link.Moment;
import dev.headpond.internal.link.RedisKey;
import dev.headpond.internal.read.Generation;
import dev.headpond.internal.read.Key;
import dev.headpond.internal.read.Loaded;
import dev.headpond.internal.read.Loads;
import dev.headpond.internal.read.Source;
import dev.headpond.internal.read.Stored;
import dev.headpond.internal.read.Swap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** A cache as the read path sees it: entries carry a generation and an expiry, and the database is always right. */
final class CacheSource implements Source {
    private static final int MAX_KEY_BYTES = 8_192;
    private static final int EXPIRY_DIGITS = 13;

    /** Entries expire up to a tenth early, so that those loaded together do not all expire together. */
    private static final int JITTER_DIVISOR = 10;

    private final Node node;
    private final RedisKey prefix;
    private final long ttlMillis;
    private final Generations generations;
    private final Invalidations invalidations;

    CacheSource(Node node, CacheSettings<?, ?> settings, Generations generations, Invalidations invalidations) {
        this.node = node;
        // Empty braces come first, so that Redis Cluster hashes the whole key whatever braces the user's part holds.
        this.prefix = node.key(settings.name(), "{}:");
        this.ttlMillis = settings.ttl().toMillis();
        this.generations = generations;
        this.invalidations = invalidations;
    }

    @Override
    public RedisKey locate(byte[] text) {
        if (text.length > MAX_KEY_BYTES) {
            throw new EncodingException(
                    "A key takes " + text.length + " bytes, and a cache's limit is " + MAX_KEY_BYTES + ".");
        }
        return prefix.plus(text);
    }

    @Override
    public int jsonAt() {
        return Stored.BODY_AT + EXPIRY_DIGITS;
    }

    @Override
    public boolean isCache() {
        return true;
    }

    @Override
    public boolean loadsWithoutRedis() {
        return true;
    }

    @Override
    public boolean distrusts(RedisKey key) {
        return invalidations.isPending(key);
    }

    @Override
    public CompletableFuture<Generation> generation(long deadline) {
        return generations.current(deadline);
    }

    /** L1 cannot wait for Redis to push an expiry, which it does only when it gets round to the key. */
    @Override
    public long millisLeft(byte[] stored, Moment at) {
        return Stored.number(stored, Stored.BODY_AT, EXPIRY_DIGITS) - at.redisMillis();
    }

    @Override
    public CompletableFuture<Grant> lease(Key<?> key, byte @Nullable [] seen, byte[] lease, long deadline) {
        return Swap.run(node.redis(), key.redis(), seen, lease, Loads.LEASE.toMillis(), deadline);
    }

    @Override
    public Fill fill(Loaded loaded, Generation generation, Moment at) {
        long millis = ttlMillis - ThreadLocalRandom.current().nextLong(ttlMillis / JITTER_DIVISOR + 1);
        byte[] expiry = Stored.digits(at.redisMillisAt(System.nanoTime()) + millis, EXPIRY_DIGITS);
        return new Fill(
                Stored.of(loaded.kind(), at.timeline(), generation.stampOrZeros(), expiry, loaded.jsonOrEmpty()),
                millis);
    }
}
