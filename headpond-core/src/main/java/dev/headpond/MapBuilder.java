package dev.headpond;

import dev.headpond.internal.codec.KeyCodec;
import dev.headpond.internal.codec.ValueCodec;
import dev.headpond.internal.map.Durable;
import dev.headpond.internal.map.MapSettings;
import dev.headpond.internal.read.ReadSettings;
import java.time.Duration;
import java.util.Objects;

/**
 * The settings of a {@link DurableMap}. By default write-behind stores a write after a second, up to 100,000 writes may
 * wait for the database, Redis keeps a stored entry for an hour, and L1 holds 10,000. Each setting may be set once. Not
 * thread-safe.
 */
public final class MapBuilder<K, V> {
    private final Options options = new Options();
    private final Mode<K, V> mode;
    private final BackingStore store;
    private Duration flushEvery;
    private Duration idleTtl = Duration.ofHours(1);
    private long localMaxEntries = ReadSettings.DEFAULT_LOCAL_ENTRIES;
    private int maxBacklog = 100_000;
    private boolean staleReadsWithoutRedis;

    /** The choice that has no default: when a write counts as done. */
    public static final class Mode<K, V> {
        private final Headpond pond;
        private final String name;
        private final KeyCodec<K> keys;
        private final ValueCodec<V> values;

        Mode(Headpond pond, String name, ValueType<K> keyType, ValueType<V> valueType) {
            this.pond = pond;
            this.name = name;
            this.keys = new KeyCodec<>(keyType);
            this.values = new ValueCodec<>(valueType);
        }

        /** A write returns once Redis and this node both have it, and is stored later, in bulk. */
        public MapBuilder<K, V> writeBehind(BackingStore store) {
            return new MapBuilder<>(this, store, Duration.ofSeconds(1));
        }

        /** A write returns once the database has it too. Concurrent writes share a commit. */
        public MapBuilder<K, V> writeThrough(BackingStore store) {
            return new MapBuilder<>(this, store, Duration.ZERO);
        }
    }

    private MapBuilder(Mode<K, V> mode, BackingStore store, Duration flushEvery) {
        this.mode = mode;
        this.store = Objects.requireNonNull(store, "store");
        this.flushEvery = flushEvery;
    }

    /** Sets how long a write waits before it is stored. A key's writes in that time become one. Write-behind only. */
    public MapBuilder<K, V> flushEvery(Duration interval) {
        requireWriteBehind("flushEvery");
        if (interval.compareTo(Duration.ofDays(1)) > 0) {
            throw new IllegalArgumentException("flushEvery must be at most a day, not " + interval + ".");
        }
        this.flushEvery = options.atLeast("flushEvery", interval, Duration.ofMillis(1));
        return this;
    }

    /** Sets how long Redis keeps an entry after it was last stored or loaded. One not yet stored never expires. */
    public MapBuilder<K, V> idleTtl(Duration idleTtl) {
        this.idleTtl = options.atLeast("idleTtl", idleTtl, Duration.ofMillis(1));
        return this;
    }

    /** Sets how many entries this node keeps in memory. 0 turns L1 off. */
    public MapBuilder<K, V> localMaxEntries(long entries) {
        this.localMaxEntries = options.localMaxEntries(entries);
        return this;
    }

    /**
     * Sets how many of this node's writes may wait for the database, within an eighth of the heap or 256 MiB. Further
     * writes wait for room, or are refused if the database is failing.
     */
    public MapBuilder<K, V> maxBacklog(int writes) {
        this.maxBacklog = options.positive("maxBacklog", writes);
        return this;
    }

    /**
     * Trades freshness for availability: without Redis, reads go to the database, which lacks the latest writes.
     * Write-behind only, since write-through loses nothing by it and always does so.
     */
    public MapBuilder<K, V> allowStaleReadsWithoutRedis() {
        requireWriteBehind("allowStaleReadsWithoutRedis");
        options.once("allowStaleReadsWithoutRedis");
        this.staleReadsWithoutRedis = true;
        return this;
    }

    private void requireWriteBehind(String option) {
        if (flushEvery.isZero()) {
            throw new IllegalStateException(option + " is for writeBehind; writeThrough stores each write at once.");
        }
    }

    /**
     * Opens the map's table, creating it if needed. If Redis is new to this map, or has lost data, this waits out the
     * recovery hold of about 3 s.
     *
     * @throws StoreException if the database cannot be reached
     */
    public DurableMap<K, V> build() {
        return mode.pond.register(mode.name, node -> {
            ReadSettings reads =
                    new ReadSettings(mode.name, localMaxEntries, node.timeout(), ReadSettings.DEFAULT_CONCURRENT_LOADS);
            MapSettings settings =
                    new MapSettings(reads, store, flushEvery, idleTtl, maxBacklog, staleReadsWithoutRedis);
            return new Durable<>(node, settings, mode.keys, mode.values);
        });
    }
}
