package dev.headpond;

import java.util.Map;
import java.util.Set;

/** Reads many rows at once for a cache. It must read committed data, and not from a replica that lags. */
@FunctionalInterface
public interface BulkLoader<K, V> {

    /** Returns the values that exist. A key left out has no row, and one that was not asked for is ignored. */
    Map<K, ? extends V> loadAll(Set<K> keys) throws Exception;
}
