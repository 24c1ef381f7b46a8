package dev.headpond;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A map whose master is Redis, read through process memory and stored in a database. Thread-safe.
 *
 * <p>A write that returns reaches the database, and no older write overwrites it. With write-behind it is in Redis and
 * in this node's queue when it returns; with write-through it is in the database too. A write that throws {@link
 * OutcomeUnknownException} may have been applied. After any other exception it was not.
 */
public interface DurableMap<K, V> {

    /** Returns the key's value, or null if it has none. */
    @Nullable
    V get(K key);

    void put(K key, V value);

    void remove(K key);

    /**
     * Replaces the value atomically, and returns the new one. What the function throws passes through.
     *
     * @param function gets null if the key is absent, and must not return null. It may run more than once, and on the
     *     thread of another caller that is updating the same key, so it should do nothing but compute.
     */
    V update(K key, Function<? super @Nullable V, ? extends V> function);

    /**
     * Returns once every write that had returned before this call, on any node, is in the database.
     *
     * @throws StoreException if the database fails or rejects a row; the writes are kept and retried
     */
    void flush();

    /** Returns the same operations without blocking. */
    AsyncDurableMap<K, V> async();

    /** Returns what this node's reads were answered from. */
    ReadStats stats();
}
