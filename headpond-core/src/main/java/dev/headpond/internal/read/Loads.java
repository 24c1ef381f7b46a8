package dev.headpond.internal.read;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.headpond.internal.concurrent.Futures;
import dev.headpond.internal.concurrent.Permits;
import dev.headpond.internal.link.RedisKey;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** One structure's loads on this node: it limits them, keeps their leases alive, and fills Redis with what they find. */
public final class Loads<K, V> {
    /** How long other nodes wait for a node that died while loading. */
    public static final Duration LEASE = Duration.ofSeconds(3);

    private static final Duration RENEWAL = LEASE.dividedBy(4);
    private static final int MAX_WAITING_READS = 50_000;
    private static final ThreadLocal<Boolean> IN_LOADER = ThreadLocal.withInitial(() -> false);

    /** The reads that Redis could not answer, and that are now loading or waiting. */
    final Permits waitingReads = new Permits(MAX_WAITING_READS);

    private final ReadPath<K, V> path;
    private final Permits running;
    private final Map<String, Load<K, V>> byLease = new ConcurrentHashMap<>();
    private final Map<RedisKey, Load<K, V>> unleased = new ConcurrentHashMap<>();
    private final LongAdder count = new LongAdder();

    Loads(ReadPath<K, V> path) {
        this.path = path;
        this.running = new Permits(path.settings.maxConcurrentLoads());
        path.node.timers().every(RENEWAL, this::renewLeases);
    }

    /** Returns whether this thread is inside a loader, of any structure. */
    static boolean isNested() {
        return IN_LOADER.get();
    }

    long count() {
        return count.sum();
    }

    /** Done before the lease is asked for, so that a read that sees the lease finds the load. */
    void registerLease(Load<K, V> load, byte[] lease) {
        byLease.put(new String(lease, ISO_8859_1), load);
    }

    @Nullable
    Load<K, V> holderOf(byte[] lease) {
        return byLease.get(new String(lease, ISO_8859_1));
    }

    /** Makes this the key's one load without a lease, or returns the one that already is. */
    @Nullable
    Load<K, V> registerUnleased(Load<K, V> load) {
        return unleased.putIfAbsent(load.key().redis(), load);
    }

    /** Runs the loads under one permit, once the limit allows. Each completes when it ends. */
    void run(List<Load<K, V>> loads, Loaded.From<K> from, Executor loading) {
        CompletableFuture<Void> permit;
        if (isNested()) {
            // The outer loader holds a permit, and would keep it while waiting for this one.
            running.force(1);
            permit = CompletableFuture.completedFuture(null);
        } else {
            permit = running.acquire(1);
        }
        if (!permit.isDone()) {
            Futures.onDone(loads.get(0), (result, failure) -> permit.cancel(false));
        }
        Futures.onDone(permit, (granted, cancelled) -> {
            if (cancelled == null) {
                loading.execute(() -> loadNow(loads, from));
            }
        });
    }

    private void loadNow(List<Load<K, V>> loads, Loaded.From<K> from) {
        boolean nested = isNested();
        try {
            IN_LOADER.set(true);
            loads.forEach(load -> load.runner = Thread.currentThread());
            int size = from.isBulk() ? loads.size() : 1;
            // Once they are given up nobody wants the rest, and this may not be the thread that the loader expects.
            for (int at = 0; at < loads.size() && !loads.get(at).isDone(); at += size) {
                if (!loadTogether(loads.subList(at, at + size), from)) {
                    loads.forEach(load -> giveUp(load, true));
                }
            }
        } finally {
            IN_LOADER.set(nested);
            running.release(1);
        }
    }

    private boolean loadTogether(List<Load<K, V>> loads, Loaded.From<K> from) {
        try {
            loads.forEach(load -> load.inBulk = loads.size() > 1);
            count.add(loads.size());
            List<Loaded> found = from.load(loads.stream().map(Load::key).toList());
            for (int i = 0; i < loads.size(); i++) {
                succeed(loads.get(i), found.get(i));
            }
            return true;
        } catch (Throwable failure) {
            // An interrupt is the owner's own business: the others start over.
            boolean personal = Thread.currentThread().isInterrupted();
            loads.forEach(load -> fail(load, personal ? new OwnFailure(failure) : failure));
            return false;
        }
    }

    /** A failure that concerns only the load's owner. */
    static final class OwnFailure extends RuntimeException {
        private static final long serialVersionUID = 1L;

        final Throwable failure;

        OwnFailure(Throwable failure) {
            super(null, null, false, false);
            this.failure = failure;
        }
    }

    private void succeed(Load<K, V> load, Loaded loaded) {
        Source.Fill fill = path.source.fill(loaded, load.generation, load.began);
        // The owner too gets what every later reader will, so a class that does not survive JSON shows at once.
        V value = path.decode(fill.stored());
        Entry<V> entry = Entry.of(value, fill.stored(), path.values, load.freshness);
        load.owner.answer(value, fill.stored());
        if (load.lease == null) {
            path.local.finish(load.key(), entry);
            forget(load);
        } else if (!load.isDone()) {
            fill(load, load.lease, fill, entry);
        }
        load.complete(new Load.Result<>(entry, fill.stored()));
    }

    /** Nobody waits for the fill. Only a tracked read makes a lasting L1 entry, so one follows in the same flush. */
    private void fill(Load<K, V> load, byte[] lease, Source.Fill fill, Entry<V> entry) {
        Key<K> key = load.key();
        long deadline = path.node.deadline();
        long millis = Math.max(
                fill.millis(), load.owner.mustStay ? path.node.timeout().toMillis() : 0);
        Futures.onDone(
                Swap.run(path.redis(), key.redis(), lease, fill.stored(), millis, deadline), (grant, failure) -> {
                    forget(load);
                    if (failure != null || grant == Source.Grant.REFUSED) {
                        release(load);
                    }
                });
        if (path.local.isOn()) {
            Futures.onDone(path.fetch(key, deadline), (reply, failure) -> {
                Freshness freshness = failure == null
                                && Arrays.equals(reply.stored(), fill.stored())
                                && path.answers(reply, load.generation)
                                && !path.source.distrusts(key.redis())
                        ? path.freshness(reply, fill.stored(), load.generation)
                        : null;
                path.local.finish(key, freshness == null ? null : entry.with(freshness));
            });
        }
    }

    private void fail(Load<K, V> load, Throwable failure) {
        if (!load.isDone()) {
            release(load);
            forget(load);
            load.completeExceptionally(failure);
        }
    }

    /** Ends a load that is no longer wanted, and frees its lease if it may hold one. */
    void giveUp(Load<K, V> load, boolean mayHoldLease) {
        if (!load.isDone()) {
            if (mayHoldLease) {
                release(load);
            }
            forget(load);
            load.complete(null);
        }
    }

    private void forget(Load<K, V> load) {
        if (load.lease == null) {
            unleased.remove(load.key().redis(), load);
        } else {
            byLease.remove(new String(load.lease, ISO_8859_1));
        }
    }

    private void release(Load<K, V> load) {
        swapLease(load, Swap.DELETE);
    }

    private void renewLeases() {
        long old = System.nanoTime() - RENEWAL.toNanos();
        for (Load<K, V> load : byLease.values()) {
            if (load.lease != null && !load.isDone() && old - load.began.nanos() > 0) {
                swapLease(load, load.lease);
            }
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // If this fails, the lease expires.
    private void swapLease(Load<K, V> load, byte[] next) {
        if (load.lease != null) {
            Swap.run(path.redis(), load.key().redis(), load.lease, next, LEASE.toMillis(), path.node.deadline());
        }
    }
}
