package dev.headpond;

import dev.headpond.internal.cache.Cache;
import dev.headpond.internal.cache.CacheSettings;
import dev.headpond.internal.codec.KeyCodec;
import dev.headpond.internal.codec.ValueCodec;
import dev.headpond.internal.read.ReadSettings;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a {@link TieredCache}. By default entries live up to 10 minutes, L1 holds 10,000 of them, and a node
 * runs at most 64 loads at once, each for up to 30 s. Each setting may be set once. Not thread-safe.
 */
public final class CacheBuilder<K, V> {
    private final Options options = new Options();
    private final Headpond pond;
    private final String name;
    private final KeyCodec<K> keys;
    private final ValueCodec<V> values;
    private @Nullable Loader<? super K, ? extends V> loader;
    private @Nullable BulkLoader<K, ? extends V> bulkLoader;
    private Duration ttl = Duration.ofMinutes(10);
    private long localMaxEntries = ReadSettings.DEFAULT_LOCAL_ENTRIES;
    private Duration loadTimeout = Duration.ofSeconds(30);
    private int maxConcurrentLoads = ReadSettings.DEFAULT_CONCURRENT_LOADS;
    private boolean writesWithoutRedis;

    CacheBuilder(Headpond pond, String name, ValueType<K> keyType, ValueType<V> valueType) {
        this.pond = pond;
        this.name = name;
        this.keys = new KeyCodec<>(keyType);
        this.values = new ValueCodec<>(valueType);
    }

    /** Sets how {@code get} loads a key. Without a bulk loader, {@code getAll} calls it for each key in turn. */
    public CacheBuilder<K, V> loader(Loader<? super K, ? extends V> loader) {
        options.once("loader");
        this.loader = Objects.requireNonNull(loader, "loader");
        return this;
    }

    /** Sets how {@code getAll} loads its missing keys. Without a loader, {@code get} uses it too. */
    public CacheBuilder<K, V> bulkLoader(BulkLoader<K, ? extends V> bulkLoader) {
        options.once("bulkLoader");
        this.bulkLoader = Objects.requireNonNull(bulkLoader, "bulkLoader");
        return this;
    }

    /** Sets the longest that an entry lives. Each lives up to a tenth less, so that they do not expire together. */
    public CacheBuilder<K, V> ttl(Duration ttl) {
        this.ttl = options.atLeast("ttl", ttl, Duration.ofMillis(1));
        return this;
    }

    /** Sets how many entries this node keeps in memory. 0 turns L1 off. */
    public CacheBuilder<K, V> localMaxEntries(long entries) {
        this.localMaxEntries = options.localMaxEntries(entries);
        return this;
    }

    /** Sets the deadline of a read. A load that takes longer loses its lease, and what it finds is not cached. */
    public CacheBuilder<K, V> loadTimeout(Duration loadTimeout) {
        this.loadTimeout = options.atLeast("loadTimeout", loadTimeout, Duration.ofMillis(100));
        return this;
    }

    /** Sets how many loads this node runs at once, with or without Redis. Further reads wait their turn. */
    public CacheBuilder<K, V> maxConcurrentLoads(int loads) {
        this.maxConcurrentLoads = options.positive("maxConcurrentLoads", loads);
        return this;
    }

    /**
     * Trades freshness for availability: changes run, and invalidations return normally, even when Redis cannot be
     * told. The node tells it later. Until then, and for good if this node dies first, others may read the old value.
     */
    public CacheBuilder<K, V> allowWritesWithoutRedis() {
        options.once("allowWritesWithoutRedis");
        this.writesWithoutRedis = true;
        return this;
    }

    public TieredCache<K, V> build() {
        ReadSettings reads = new ReadSettings(name, localMaxEntries, loadTimeout, maxConcurrentLoads);
        CacheSettings<K, V> settings = new CacheSettings<>(reads, loader, bulkLoader, ttl, writesWithoutRedis);
        return pond.register(name, node -> new Cache<>(node, settings, keys, values));
    }
}
