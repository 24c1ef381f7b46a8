package dev.headpond.internal.cache;

import dev.headpond.BulkLoader;
import dev.headpond.Loader;
import dev.headpond.internal.read.ReadSettings;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What the user chose for a cache. */
public record CacheSettings<K, V>(
        ReadSettings reads,
        @Nullable Loader<? super K, ? extends V> loader,
        @Nullable BulkLoader<K, ? extends V> bulkLoader,
        Duration ttl,
        boolean writesWithoutRedis) {

    String name() {
        return reads.name();
    }
}
