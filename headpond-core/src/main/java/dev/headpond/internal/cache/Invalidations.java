package dev.headpond.internal.cache;

import dev.headpond.InvalidationPendingException;
import dev.headpond.OverloadedException;
import dev.headpond.RedisUnavailableException;
import dev.headpond.internal.Node;
import dev.headpond.internal.concurrent.Futures;
import dev.headpond.internal.link.Redis;
import dev.headpond.internal.link.RedisKey;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sees a cache's invalidations through. One that Redis has not confirmed is retried until it is, and meanwhile this node
 * does not believe Redis about that key. Too many of them turn into one {@code clear}, so memory is bounded.
 */
final class Invalidations implements Redis.Listener {
    private static final Logger log = LoggerFactory.getLogger(Invalidations.class);
    private static final int MAX_PENDING = 10_000;
    private static final Duration RETRY = Duration.ofMillis(200);
    private static final Duration RENEWAL = Fence.LIFE.dividedBy(10);

    /** Longer than a deposed master goes on confirming writes, under any sensible failover settings. */
    private static final long RECENTLY = Duration.ofMinutes(2).toNanos();

    private final Node node;
    private final CacheSettings<?, ?> settings;
    private final Generations generations;
    private final Set<Fence> standing = ConcurrentHashMap.newKeySet();
    private final Map<RedisKey, Fence> pending = new ConcurrentHashMap<>();

    /** A new object for each request, so that a clear that began earlier does not settle it. */
    private final AtomicReference<@Nullable Object> pendingClear = new AtomicReference<>();

    private volatile boolean closed;
    private volatile long lastWrite = System.nanoTime() - RECENTLY;
    private CompletableFuture<?> retrying = CompletableFuture.completedFuture(null);

    Invalidations(Node node, CacheSettings<?, ?> settings, Generations generations) {
        this.node = node;
        this.settings = settings;
        this.generations = generations;
        node.redis().listen(this);
        node.timers().every(RENEWAL, this::renew);
        node.timers().every(RETRY, () -> retrying = retrying.isDone() ? retry() : retrying);
    }

    boolean isPending(RedisKey key) {
        return pendingClear.get() != null || (!pending.isEmpty() && pending.containsKey(key));
    }

    /** Completes when the change may run, with the nanoseconds that the call has left for after it. */
    CompletableFuture<Long> begin(Fence fence, long deadline) {
        return fence.putUp(deadline).handle((unused, wrapped) -> {
            Throwable failure = wrapped == null ? null : Futures.cause(wrapped);
            if (closed) {
                throw Redis.closedException();
            }
            if (failure != null && !settings.writesWithoutRedis()) {
                throw failure instanceof OverloadedException overloaded
                        ? overloaded
                        : new RedisUnavailableException(
                                "The change did not run, because Redis did not confirm a fence for " + settings.name()
                                        + ". It is safe to repeat.",
                                failure);
            }
            standing.add(fence);
            return deadline - System.nanoTime();
        });
    }

    /** Ends a change that threw. It may yet commit, so the fence is put up once more, in case it was lost, to expire. */
    void abandon(Fence fence) {
        standing.remove(fence);
        lastWrite = System.nanoTime();
        fence.forgetLocally();
        Futures.onDone(fence.putUp(node.deadline()), (up, failure) -> {
            if (failure != null) {
                defer(new Fence(node.redis(), fence.keys)); // Another token, so that what stands of this one stays.
            }
        });
    }

    /** Ends a change that has committed. */
    CompletableFuture<Void> end(Fence fence, long deadline) {
        standing.remove(fence);
        return confirm(() -> fence.takeDown(deadline), () -> defer(fence));
    }

    CompletableFuture<Void> clear() {
        return confirm(() -> generations.replace(node.deadline()), this::deferClear);
    }

    private CompletableFuture<Void> confirm(Supplier<CompletableFuture<?>> invalidation, Runnable defer) {
        lastWrite = System.nanoTime(); // Before it is sent, or a change of master could come in between.
        return invalidation.get().handle((unused, failure) -> {
            if (failure == null) {
                return null;
            }
            defer.run();
            if (closed) {
                throw new InvalidationPendingException(
                        "This Headpond is closed, so " + settings.name() + " was not invalidated and will not be."
                                + " Invalidate it through another.",
                        null);
            }
            if (settings.writesWithoutRedis()) {
                return null;
            }
            throw new InvalidationPendingException(
                    "Redis has not confirmed an invalidation of " + settings.name() + ". This node keeps retrying it;"
                            + " until then other nodes may read the old value. Do not repeat the change.",
                    Futures.cause(failure));
        });
    }

    private void defer(Fence fence) {
        if (pending.size() + fence.keys.size() > MAX_PENDING) {
            deferClear();
        } else {
            fence.keys.forEach(key -> pending.put(key, fence.around(key)));
            fence.forgetLocally();
        }
    }

    private void deferClear() {
        pendingClear.set(new Object());
        generations.forgetLocally();
    }

    /** The old master may have confirmed invalidations after other nodes had begun to fill the new one. */
    @Override
    public void masterReplaced() {
        if (System.nanoTime() - lastWrite < RECENTLY) {
            deferClear();
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The next renewal tries again.
    private void renew() {
        long old = System.nanoTime() - RENEWAL.toNanos();
        for (Fence fence : standing) {
            if (old - fence.created > 0) {
                fence.putUp(node.deadline());
            }
        }
    }

    private CompletableFuture<Void> retry() {
        List<CompletableFuture<?>> attempts = new ArrayList<>();
        Object clear = pendingClear.get();
        if (clear != null) {
            attempts.add(generations.replace(node.deadline()).thenRun(() -> pendingClear.compareAndSet(clear, null)));
        }
        pending.forEach((key, fence) -> {
            if (node.redis().isAvailable(key)) {
                attempts.add(fence.takeDown(node.deadline()).thenRun(() -> pending.remove(key, fence)));
            }
        });
        return Futures.ended(Futures.all(attempts));
    }

    /** Lets the changes that are running end, and makes a last attempt at what is pending. */
    void close(long deadline) {
        closed = true;
        node.timers().await(standing::isEmpty, deadline);
        retry().join();
        if (pendingClear.get() != null || !pending.isEmpty()) {
            log.error(
                    "Cache {} closed with invalidations that Redis never confirmed. It may serve old values until they"
                            + " expire; clear it.",
                    settings.name());
        }
    }
}
