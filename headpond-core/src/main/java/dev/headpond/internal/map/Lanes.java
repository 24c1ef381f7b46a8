package dev.headpond.internal.map;

import dev.headpond.OverloadedException;
import dev.headpond.internal.concurrent.Futures;
import dev.headpond.internal.concurrent.Permits;
import dev.headpond.internal.concurrent.Timers;
import dev.headpond.internal.link.Redis;
import dev.headpond.internal.link.RedisKey;
import dev.headpond.internal.read.Key;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The {@link Lane} of each key that has calls under way, and the limit on those calls. */
final class Lanes<K, V> {
    private static final long MAX_BYTES =
            Math.min(128L << 20, Runtime.getRuntime().maxMemory() / 8);

    private final Engine<K, V> engine;
    private final Map<RedisKey, Lane<K, V>> lanes = new ConcurrentHashMap<>();
    private final Permits admitted = new Permits(MAX_BYTES);
    private volatile boolean closed;

    Lanes(Engine<K, V> engine) {
        this.engine = engine;
        engine.node.timers().every(Timers.SWEEP, () -> lanes.values().forEach(Lane::expire));
    }

    CompletableFuture<@Nullable V> submit(
            Key<K> key,
            byte @Nullable [] json,
            @Nullable Function<? super @Nullable V, ? extends V> function,
            Executor executor) {
        Call<V> call = new Call<>(json, function, executor, engine.node.deadline(), admitted);
        if (!admitted.tryAcquire(call.weight())) {
            throw new OverloadedException(
                    "Too many calls of " + engine.settings.name() + " are under way. Nothing was changed; slow down.");
        }
        // Checked after being admitted, so that close() either waits for this call or is seen by it.
        if (closed) {
            call.fail(Redis.closedException());
            return call.result;
        }
        while (!lanes.computeIfAbsent(key.redis(), unused -> new Lane<>(engine, key, lanes))
                .add(call)) {
            Thread.onSpinWait(); // That lane has just ended, and is no longer in the map.
        }
        return call.result;
    }

    boolean isEmpty() {
        return lanes.isEmpty();
    }

    boolean isBusy(RedisKey key) {
        return lanes.containsKey(key);
    }

    /** Completes when the calls that are under way now have been to Redis. */
    CompletableFuture<Void> passed() {
        List<CompletableFuture<?>> lasts =
                lanes.values().stream().<CompletableFuture<?>>map(Lane::passed).toList();
        return Futures.ended(Futures.all(lasts));
    }

    void refuseNewCalls() {
        closed = true;
    }

    /** Blocks until the calls under way have ended, as each does by its own deadline. */
    void drain() {
        engine.node.timers().await(admitted::isIdle, engine.node.deadline() + 2 * Timers.SWEEP.toNanos());
    }
}
