package dev.headpond.internal.map;

import dev.headpond.AsyncDurableMap;
import dev.headpond.DurableMap;
import dev.headpond.ReadStats;
import dev.headpond.internal.Node;
import dev.headpond.internal.Structure;
import dev.headpond.internal.codec.KeyCodec;
import dev.headpond.internal.codec.ValueCodec;
import dev.headpond.internal.concurrent.Caller;
import dev.headpond.internal.concurrent.Futures;
import dev.headpond.internal.read.Key;
import dev.headpond.internal.read.ReadPath;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The two faces of a map. They differ only in the executor that they give the {@link Engine}. */
public final class Durable<K, V> implements DurableMap<K, V>, Structure {
    private final Node node;
    private final Engine<K, V> engine;
    private final ReadPath<K, V> reads;
    private final Lanes<K, V> lanes;
    private final AsyncDurableMap<K, V> async;

    public Durable(Node node, MapSettings settings, KeyCodec<K> keys, ValueCodec<V> values) {
        this.node = node;
        this.engine = new Engine<>(node, settings, keys, values);
        this.reads = engine.reads;
        engine.start();
        this.lanes = new Lanes<>(engine);
        this.async = new Async(node.workers().callbacks());
    }

    @Override
    @SuppressWarnings("unchecked")
    public @Nullable V get(K key) {
        Object local = reads.peek(key);
        if (local != ReadPath.MISS) {
            return (V) local;
        }
        Caller caller = node.caller();
        return caller.awaitInterruptibly(engine.readPastL1(reads.key(key), caller));
    }

    @Override
    public void put(K key, V value) {
        Caller caller = node.caller();
        caller.await(write(key, engine.values.encode(value), caller));
    }

    @Override
    public void remove(K key) {
        Caller caller = node.caller();
        caller.await(write(key, Write.REMOVAL, caller));
    }

    @Override
    public V update(K key, Function<? super @Nullable V, ? extends V> function) {
        Caller caller = node.caller();
        return Objects.requireNonNull(caller.await(update(key, function, caller)));
    }

    @Override
    public void flush() {
        node.caller().await(engine.flush(CompletableFuture.completedFuture(null)));
    }

    @Override
    public AsyncDurableMap<K, V> async() {
        return async;
    }

    @Override
    public ReadStats stats() {
        return reads.stats();
    }

    @Override
    public void beginClosing() {
        lanes.refuseNewCalls();
        engine.beginClosing();
    }

    @Override
    public void close(long deadline) {
        lanes.drain();
        engine.close(deadline);
    }

    private CompletableFuture<@Nullable V> write(K key, byte[] json, Executor executor) {
        return lanes.submit(reads.key(key), json, null, executor);
    }

    private CompletableFuture<@Nullable V> update(
            K key, Function<? super @Nullable V, ? extends V> function, Executor executor) {
        return lanes.submit(reads.key(key), null, Objects.requireNonNull(function, "function"), executor);
    }

    private final class Async implements AsyncDurableMap<K, V> {
        private final Executor callbacks;

        Async(Executor callbacks) {
            this.callbacks = callbacks;
        }

        /** Anything but an L1 hit on a quiet key takes its turn, so that it sees neither less nor more than it should. */
        @Override
        @SuppressWarnings("unchecked")
        public CompletableFuture<@Nullable V> get(K user) {
            return Futures.start(() -> {
                Key<K> key = lanes.isEmpty() ? null : reads.key(user);
                Object local = key != null && lanes.isBusy(key.redis()) ? ReadPath.MISS : reads.peek(user);
                return local != ReadPath.MISS
                        ? CompletableFuture.completedFuture((V) local)
                        : lanes.submit(key != null ? key : reads.key(user), null, null, callbacks);
            });
        }

        @Override
        public CompletableFuture<Void> put(K key, V value) {
            return Futures.start(
                    () -> write(key, engine.values.encode(value), callbacks).thenAccept(none -> {}));
        }

        @Override
        public CompletableFuture<Void> remove(K key) {
            return Futures.start(() -> write(key, Write.REMOVAL, callbacks).thenAccept(none -> {}));
        }

        @Override
        public CompletableFuture<V> update(K key, Function<? super @Nullable V, ? extends V> function) {
            return Futures.start(
                    () -> Durable.this.update(key, function, callbacks).thenApply(Objects::requireNonNull));
        }

        @Override
        public CompletableFuture<Void> flush() {
            CompletableFuture<Void> result = new CompletableFuture<>();
            Futures.relay(engine.flush(lanes.passed()), result, callbacks);
            return result;
        }
    }
}
