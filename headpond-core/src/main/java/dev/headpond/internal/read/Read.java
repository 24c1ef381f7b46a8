package dev.headpond.internal.read;

import dev.headpond.DeadlineExceededException;
import dev.headpond.EncodingException;
import dev.headpond.OverloadedException;
import dev.headpond.internal.concurrent.Futures;
import dev.headpond.internal.concurrent.Timers;
import dev.headpond.internal.link.Fetch;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One call's way from Redis to an answer for each of its keys. It goes in rounds: fetch the open keys, take what Redis
 * answers, and leave the rest to a {@link Miss}. A key that had to wait is fetched again in the next round.
 *
 * <p>Every step runs on {@code steps}, so the user's classes are never touched on the I/O thread.
 */
final class Read<K, V, R extends @Nullable Object> extends CompletableFuture<R> {
    final ReadPath<K, V> path;
    final Loaded.From<K> from;
    final Executor loading;
    final long began = System.nanoTime();

    /** Whether the answer must be what Redis holds, so that loading past Redis is of no use. */
    final boolean needsRedis;

    int rounds;

    private final Executor steps;
    private final long deadline;
    private final Supplier<R> result;
    private volatile List<Lookup<K, V>> open = List.of();
    private boolean succeeded;
    private volatile @Nullable Miss<K, V> miss;

    Read(
            ReadPath<K, V> path,
            Loaded.From<K> from,
            Executor steps,
            Executor loading,
            long deadline,
            boolean needsRedis,
            Supplier<R> result) {
        this.path = path;
        this.from = from;
        this.steps = steps;
        this.loading = loading;
        this.deadline = deadline;
        this.needsRedis = needsRedis;
        this.result = result;
    }

    CompletableFuture<R> start(List<Lookup<K, V>> lookups) {
        open = lookups;
        nextRound();
        return this;
    }

    void nextRound() {
        open = unanswered();
        if (open.isEmpty()) {
            succeed();
            return;
        }
        rounds++;
        long redisDeadline = redisDeadline();
        CompletableFuture<Generation> generation = path.source.generation(redisDeadline);
        List<Fetch> fetches = new ArrayList<>(open.size());
        for (Lookup<K, V> lookup : open) {
            lookup.distrusted = path.source.distrusts(lookup.key.redis());
            fetches.add(path.fetch(lookup.key, redisDeadline));
        }
        CompletableFuture<?> replies = fetches.size() == 1 ? fetches.get(0) : Futures.all(fetches);
        after(generation.isDone() ? replies : allOf(generation, replies), () -> sort(generation.join(), fetches));
    }

    private void sort(Generation generation, List<Fetch> fetches) {
        Miss<K, V> missed = null;
        for (int i = 0; i < fetches.size(); i++) {
            Lookup<K, V> lookup = open.get(i);
            Fetch fetch = fetches.get(i);
            lookup.distrusted |= path.source.distrusts(lookup.key.redis());
            if (fetch.isCompletedExceptionally() || !take(lookup, fetch.join(), generation)) {
                missed = missed == null ? beginMiss(generation) : missed;
                missed.add(lookup, fetch);
            }
        }
        if (missed == null) {
            succeed();
        } else {
            missed.resolve();
        }
    }

    /** Answers the lookup from Redis's reply, if that holds an answer. */
    private boolean take(Lookup<K, V> lookup, Fetch.Reply reply, Generation generation) {
        byte[] stored = reply.stored();
        if (stored == null || !path.answers(reply, generation) || lookup.distrusted) {
            return false;
        }
        try {
            lookup.answer(path.decode(stored), stored);
        } catch (EncodingException unreadable) {
            if (!path.source.isCache()) {
                throw unreadable;
            }
            path.reportUnreadable(unreadable);
            return false;
        }
        path.redisHits.increment();
        Freshness freshness = path.freshness(reply, stored, generation);
        if (freshness != null) {
            path.local.finish(lookup.key, Entry.of(lookup.value, stored, path.values, freshness));
        }
        return true;
    }

    /** Up to its first miss a read is bounded by the link. From there on it needs a place and a deadline of its own. */
    private Miss<K, V> beginMiss(Generation generation) {
        boolean first = miss == null;
        if (first && !path.loads.waitingReads.tryAcquire(1)) {
            throw new OverloadedException("Too many reads of " + path.settings.name()
                    + " are waiting for the database. The read is safe to repeat; slow down.");
        }
        Miss<K, V> next = new Miss<>(this, generation);
        miss = next;
        if (first) {
            List<Lookup<K, V>> all = open;
            path.node.timers().atDeadline(this, deadline, this::expire);
            Futures.onDone(this, (value, failure) -> {
                path.loads.waitingReads.release(1);
                giveUpLoads();
                closeWatches(all);
            });
        }
        return next;
    }

    /** Others stop waiting at once. A caller that is inside its loader keeps the value if that still comes. */
    private void expire() {
        giveUpLoads();
        steps.execute(() -> {
            if (unanswered().isEmpty()) {
                succeed();
            } else {
                completeExceptionally(new DeadlineExceededException("A read of " + path.settings.name()
                        + " ran out of time waiting for the database, or for Redis to recover. It is safe to repeat."));
            }
        });
    }

    private void succeed() {
        succeeded = true;
        complete(result.get());
    }

    private void giveUpLoads() {
        Miss<K, V> last = miss;
        if (last != null) {
            last.giveUp();
        }
    }

    long redisDeadline() {
        return Timers.earlier(deadline, path.node.deadline());
    }

    /** Runs the next step once the future has ended, in whichever way. What the step throws fails the read. */
    void after(CompletableFuture<?> awaited, Runnable step) {
        Futures.onDone(
                awaited,
                (value, failure) -> steps.execute(() -> {
                    try {
                        if (!isDone()) {
                            step.run();
                        }
                    } catch (Throwable e) {
                        completeExceptionally(Futures.cause(e));
                    }
                    if (isDone() && !succeeded) {
                        // It failed, or its caller ended it: a reply may have opened a watch since, or a step taken a
                        // lease.
                        giveUpLoads();
                        closeWatches(open);
                    }
                }));
    }

    private void closeWatches(List<Lookup<K, V>> lookups) {
        lookups.forEach(lookup -> path.local.finish(lookup.key, null));
    }

    private List<Lookup<K, V>> unanswered() {
        if (open.size() == 1) {
            return open.get(0).isAnswered() ? List.of() : open;
        }
        return open.stream().filter(lookup -> !lookup.isAnswered()).toList();
    }
}
