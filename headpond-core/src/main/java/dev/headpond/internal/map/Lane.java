package dev.headpond.internal.map;

import dev.headpond.DeadlineExceededException;
import dev.headpond.internal.concurrent.Futures;
import dev.headpond.internal.concurrent.Timers;
import dev.headpond.internal.link.RedisKey;
import dev.headpond.internal.read.Key;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One key's calls on this node, in order. They are taken in <i>runs</i>, one at a time: all the reads at the front, or
 * all the writes, which make one {@link Fold}. So no retry or redirect can reorder a key's calls, and a hot key costs a
 * round trip per run and not per call. A lane exists only while it has calls.
 *
 * <p>A call that is out of time is refused, unless its run is with Redis. Then only the reply says what happened.
 */
final class Lane<K, V> {
    final Engine<K, V> engine;
    final Key<K> key;

    private final Map<RedisKey, Lane<K, V>> lanes;
    private final Deque<Call<V>> waiting = new ArrayDeque<>(2);
    private @Nullable Run<V> running;
    private boolean withRedis;
    private boolean ended;

    /** Calls that are dealt with together. Compared by identity. */
    static final class Run<V> {
        final List<Call<V>> calls = new ArrayList<>(2);

        List<Call<V>> unfinished() {
            List<Call<V>> unfinished = new ArrayList<>(calls);
            unfinished.removeIf(Call::isFinished);
            return unfinished;
        }
    }

    Lane(Engine<K, V> engine, Key<K> key, Map<RedisKey, Lane<K, V>> lanes) {
        this.engine = engine;
        this.key = key;
        this.lanes = lanes;
    }

    /** Returns false if the lane has ended. */
    boolean add(Call<V> call) {
        Run<V> first;
        synchronized (this) {
            if (ended) {
                return false;
            }
            waiting.add(call);
            first = running == null ? takeRun() : null;
        }
        start(first, null);
        return true;
    }

    void finished(Run<V> run) {
        finished(run, null);
    }

    /** Goes on to the next run, unless this one was left behind already. The entry that it left spares that one a read. */
    void finished(Run<V> run, @Nullable Supplier<byte[]> entryLeft) {
        Run<V> next;
        synchronized (this) {
            next = run.equals(running) ? takeRun() : null;
        }
        start(next, next == null || entryLeft == null ? null : entryLeft.get());
    }

    /** Returns whether the calls may be sent: none has been refused meanwhile, and from now on none will be. */
    synchronized boolean beginSending(List<Call<V>> calls) {
        for (Call<V> call : calls) {
            if (call.isFinished()) {
                return false;
            }
        }
        withRedis = true;
        return true;
    }

    /** Says that Redis did not apply the run. */
    synchronized void endSending() {
        withRedis = false;
    }

    synchronized CompletableFuture<?> passed() {
        List<CompletableFuture<?>> results = new ArrayList<>();
        if (running != null) {
            running.calls.forEach(call -> results.add(call.result));
        }
        waiting.forEach(call -> results.add(call.result));
        return Futures.all(results);
    }

    /** Refuses the calls that are out of time, and leaves behind a run that has no others, as when a function hangs. */
    void expire() {
        Run<V> next = null;
        synchronized (this) {
            while (!waiting.isEmpty() && refuseIfLate(waiting.element())) {
                waiting.remove();
            }
            if (running != null && !withRedis) {
                boolean allGone = true;
                for (Call<V> call : running.calls) {
                    allGone &= refuseIfLate(call) || call.isFinished();
                }
                next = allGone ? takeRun() : null;
            }
        }
        start(next, null);
    }

    private boolean refuseIfLate(Call<V> call) {
        if (!Timers.passed(call.deadline)) {
            return false;
        }
        call.fail(new DeadlineExceededException("A call of " + engine.settings.name() + " ran out of time waiting for"
                + " its turn, for the database, or for Redis to recover. Nothing was changed."));
        return true;
    }

    private @Nullable Run<V> takeRun() {
        withRedis = false;
        if (waiting.isEmpty()) {
            running = null;
            ended = true;
            lanes.remove(key.redis(), this);
            return null;
        }
        Run<V> run = new Run<>();
        boolean reads = waiting.element().isRead();
        while (!waiting.isEmpty() && waiting.element().isRead() == reads) {
            run.calls.add(waiting.remove());
        }
        running = run;
        return run;
    }

    private void start(@Nullable Run<V> run, byte @Nullable [] guess) {
        if (run == null) {
            return;
        }
        Call<V> first = run.calls.get(0);
        if (first.isRead()) {
            first.executor.execute(() -> read(run));
        } else {
            new Fold<>(this, run, guess).attempt();
        }
    }

    /** Each call reads for itself, since each needs its own copy. The link batches them. */
    private void read(Run<V> run) {
        List<CompletableFuture<?>> reads = new ArrayList<>(run.calls.size());
        for (Call<V> call : run.calls) {
            CompletableFuture<@Nullable V> read = Futures.start(() -> engine.read(key, call.executor));
            Futures.onDone(read, call::finish);
            reads.add(read);
        }
        Futures.onDone(Futures.all(reads), (unused, failure) -> finished(run));
    }
}
