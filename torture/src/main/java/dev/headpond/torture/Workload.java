package dev.headpond.torture;

import com.mongodb.MongoException;
import dev.headpond.EncodingException;
import dev.headpond.HeadpondException;
import dev.headpond.InvalidationPendingException;
import dev.headpond.OutcomeUnknownException;
import dev.headpond.torture.Call.Op;
import dev.headpond.torture.Call.Outcome;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A node's paced, seeded calls. Each structure has four lanes (read or write, blocking or async), so that reads go on
 * while a fault holds up the writes.
 */
final class Workload {
    private static final Logger log = LoggerFactory.getLogger(Workload.class);

    /** A new node starts slowly: at full pace, cold JVMs would starve each other for seconds. */
    static final Duration WARM_UP = Duration.ofSeconds(3);

    private static final int COLD_SLOWDOWN = 10;
    private static final Duration TICK = Duration.ofMillis(40);
    private static final int WRITES_PER_TICK = 1;
    private static final int TICKS_IN_FLIGHT = 8;

    private final Journal journal;
    private final int readsPerTick;
    private final List<Lane> lanes = new ArrayList<>();
    private volatile boolean stopping;
    private volatile long lastFailure = System.nanoTime();

    Workload(List<Subject> subjects, Journal journal, SplittableRandom random, int readsPerTick) {
        this.journal = journal;
        this.readsPerTick = readsPerTick;
        for (Subject subject : subjects) {
            for (boolean async : List.of(false, true)) {
                lanes.add(new Lane(subject, false, async, random.split()));
                lanes.add(new Lane(subject, true, async, random.split()));
            }
        }
    }

    void start() {
        lanes.forEach(lane -> lane.thread.start());
    }

    boolean hasFailedWithin(Duration time) {
        return System.nanoTime() - lastFailure < time.toNanos();
    }

    /** Makes no more calls, and gives those in flight time to return or to miss their deadline. */
    void stop() {
        stopping = true;
        long limit = System.nanoTime() + Node.TIMEOUT.multipliedBy(2).toNanos();
        while (!lanes.stream().allMatch(Lane::isDone) && System.nanoTime() - limit < 0) {
            LockSupport.parkNanos(TICK.toNanos());
        }
    }

    private void end(Journal.Entry entry, @Nullable Throwable thrown) {
        if (thrown == null) {
            entry.end(Outcome.OK);
            return;
        }
        Throwable failure =
                thrown instanceof CompletionException && thrown.getCause() != null ? thrown.getCause() : thrown;
        Outcome outcome = outcomeOf(failure);
        entry.end(outcome);
        lastFailure = System.nanoTime();
        if (outcome == Outcome.CRASHED) {
            log.error("A call threw an unexpected exception", failure);
        }
    }

    private static Outcome outcomeOf(Throwable failure) {
        if (failure instanceof OutcomeUnknownException
                || failure instanceof InvalidationPendingException
                || failure instanceof MongoException) {
            return Outcome.UNKNOWN;
        }
        return failure instanceof HeadpondException && !(failure instanceof EncodingException)
                ? Outcome.REFUSED
                : Outcome.CRASHED;
    }

    private final class Lane {
        private final Subject subject;
        private final boolean writes;
        private final boolean async;
        private final SplittableRandom random;
        private final int callsPerTick;
        private final Semaphore room;
        private final Thread thread = new Thread(this::run);

        Lane(Subject subject, boolean writes, boolean async, SplittableRandom random) {
            this.subject = subject;
            this.writes = writes;
            this.async = async;
            this.random = random;
            callsPerTick = writes ? WRITES_PER_TICK : readsPerTick;
            room = new Semaphore(callsPerTick * TICKS_IN_FLIGHT);
        }

        boolean isDone() {
            return !thread.isAlive() && room.availablePermits() == callsPerTick * TICKS_IN_FLIGHT;
        }

        private void run() {
            long warm = System.nanoTime() + WARM_UP.toNanos();
            while (!stopping) {
                long slowdown = Math.max(1, COLD_SLOWDOWN * (warm - System.nanoTime()) / WARM_UP.toNanos());
                // Ticks vary, so that lanes meet in every order. A late one is not made up for.
                long next = System.nanoTime() + slowdown * random.nextLong(2 * TICK.toNanos());
                for (int i = 0; i < callsPerTick && !stopping && room.tryAcquire(); i++) {
                    call();
                }
                LockSupport.parkNanos(next - System.nanoTime());
            }
        }

        private void call() {
            // Hot keys make races. Cold ones keep a wrong value for long enough to be caught.
            int key = (int) (Subject.KEYS * Math.pow(random.nextDouble(), 3));
            Op op = writes ? subject.chooseWrite(key, random) : Op.GET;
            Journal.Entry entry = journal.begin(subject.structure(), key, op, async);
            try {
                if (async) {
                    var unused =
                            subject.callAsync(op, key, entry).whenComplete((value, failure) -> finish(entry, failure));
                } else {
                    subject.call(op, key, entry);
                    finish(entry, null);
                }
            } catch (RuntimeException e) {
                finish(entry, async ? new IllegalStateException("An async call threw", e) : e);
            }
        }

        private void finish(Journal.Entry entry, @Nullable Throwable failure) {
            end(entry, failure);
            room.release();
        }
    }
}
