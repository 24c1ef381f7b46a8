package dev.headpond.internal.cache;

import dev.headpond.AsyncTieredCache;
import dev.headpond.Change;
import dev.headpond.Loader;
import dev.headpond.ReadStats;
import dev.headpond.TieredCache;
import dev.headpond.VoidChange;
import dev.headpond.internal.Node;
import dev.headpond.internal.Structure;
import dev.headpond.internal.codec.KeyCodec;
import dev.headpond.internal.codec.ValueCodec;
import dev.headpond.internal.concurrent.Caller;
import dev.headpond.internal.read.Key;
import dev.headpond.internal.read.Loaded;
import dev.headpond.internal.read.ReadPath;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The blocking face of a cache. Reads are the {@link ReadPath}'s, and writes are a {@link Fence}. */
public final class Cache<K, V> implements TieredCache<K, V>, Structure {
    final Node node;
    final ReadPath<K, V> reads;
    final Loaders<K, V> loaders;
    final Invalidations invalidations;

    private final AsyncCache<K, V> async;

    public Cache(Node node, CacheSettings<K, V> settings, KeyCodec<K> keys, ValueCodec<V> values) {
        Generations generations = new Generations(node, settings.name());
        this.node = node;
        this.invalidations = new Invalidations(node, settings, generations);
        this.loaders = new Loaders<>(settings, keys, values);
        this.reads = new ReadPath<>(
                node, settings.reads(), new CacheSource(node, settings, generations, invalidations), keys, values);
        this.async = new AsyncCache<>(this);
    }

    @Override
    @SuppressWarnings("unchecked")
    public @Nullable V get(K key) {
        Object local = reads.peek(key);
        return local != ReadPath.MISS ? (V) local : read(key, loaders.forOne());
    }

    @Override
    @SuppressWarnings("unchecked")
    public @Nullable V get(K key, Loader<? super K, ? extends V> loader) {
        Object local = reads.peek(key);
        return local != ReadPath.MISS ? (V) local : read(key, loaders.of(loader));
    }

    private @Nullable V read(K key, Loaded.From<K> from) {
        Caller caller = node.caller();
        return caller.awaitInterruptibly(reads.read(reads.key(key), from, caller, caller, reads.deadline()));
    }

    @Override
    public Map<K, V> getAll(Collection<? extends K> keys) {
        Caller caller = node.caller();
        return caller.awaitInterruptibly(
                reads.readAll(reads.keys(keys), loaders.forMany(), caller, caller, reads.deadline()));
    }

    @Override
    public <T extends @Nullable Object, E extends Exception> T invalidateAround(K key, Change<T, E> change) throws E {
        return invalidateAround(Collections.singleton(key), change);
    }

    @Override
    public <E extends Exception> void invalidateAround(K key, VoidChange<E> change) throws E {
        invalidateAround(Collections.singleton(key), change);
    }

    @Override
    public <E extends Exception> void invalidateAround(Collection<? extends K> keys, VoidChange<E> change) throws E {
        Objects.requireNonNull(change, "change");
        invalidateAround(keys, () -> {
            change.run();
            return true;
        });
    }

    @Override
    public <T extends @Nullable Object, E extends Exception> T invalidateAround(
            Collection<? extends K> keys, Change<T, E> change) throws E {
        Objects.requireNonNull(change, "change");
        Fence fence = fence(reads.keys(keys));
        long timeLeft = node.caller().await(invalidations.begin(fence, node.deadline()));
        T result;
        try {
            result = change.run();
        } catch (Throwable failure) {
            invalidations.abandon(fence);
            throw failure;
        }
        node.caller().await(invalidations.end(fence, System.nanoTime() + timeLeft));
        return result;
    }

    @Override
    public void invalidate(K key) {
        invalidateAll(Collections.singleton(key));
    }

    @Override
    public void invalidateAll(Collection<? extends K> keys) {
        node.caller().await(invalidations.end(fence(reads.keys(keys)), node.deadline()));
    }

    @Override
    public void clear() {
        node.caller().await(invalidations.clear());
    }

    @Override
    public AsyncTieredCache<K, V> async() {
        return async;
    }

    @Override
    public ReadStats stats() {
        return reads.stats();
    }

    Fence fence(List<Key<K>> keys) {
        return new Fence(node.redis(), keys.stream().map(Key::redis).toList());
    }

    /** A cache works to the last, since another structure's callbacks may still invalidate it. */
    @Override
    public void beginClosing() {}

    @Override
    public void close(long deadline) {
        async.drain(deadline);
        invalidations.close(deadline);
        reads.close();
    }
}
