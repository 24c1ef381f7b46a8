package dev.headpond;

import org.jspecify.annotations.Nullable;

/** Reads one row for a cache. It must read committed data, and not from a replica that lags. */
@FunctionalInterface
public interface Loader<K, V> {

    /** Returns the key's value, or null if there is no such row. */
    @Nullable
    V load(K key) throws Exception;
}
