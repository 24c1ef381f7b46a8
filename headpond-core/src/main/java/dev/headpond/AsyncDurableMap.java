package dev.headpond;

import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The operations of a {@link DurableMap}, without blocking. Thread-safe.
 *
 * <p>One caller's calls on a key take effect in the order they were made. Every failure arrives through the future.
 * Functions and callbacks run on Headpond's own threads, never on its I/O thread.
 */
public interface AsyncDurableMap<K, V> {

    CompletableFuture<@Nullable V> get(K key);

    CompletableFuture<Void> put(K key, V value);

    CompletableFuture<Void> remove(K key);

    CompletableFuture<V> update(K key, Function<? super @Nullable V, ? extends V> function);

    /** Also covers this node's writes that were called before, and have not completed yet. */
    CompletableFuture<Void> flush();
}
