package dev.headpond.internal.map;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.headpond.StoreException;
import dev.headpond.internal.concurrent.Futures;
import dev.headpond.internal.concurrent.Permits;
import dev.headpond.internal.link.RedisKey;
import dev.headpond.store.Table;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * This node's own copy of the writes that the database is owed, oldest first, one per key. Lose the node and Redis has
 * them; lose Redis and they are here. A write takes its place before it is sent to Redis, so there is always room for it.
 */
final class Backlog {
    private static final long MAX_BYTES =
            Math.min(256L << 20, Runtime.getRuntime().maxMemory() / 8);
    private static final int MAX_BATCH_BYTES = 8 << 20;
    private static final int OVERHEAD = 320;

    /** Bounds both the number of writes and their bytes: see {@link #weigh}. */
    final Permits places;

    private final long leastWeight;
    private final long delay;
    private final Map<RedisKey, Pending> waiting = new LinkedHashMap<>();
    private final Map<RedisKey, Rejected> rejected = new HashMap<>();
    private Pending newest = Pending.NONE;
    private Pending urgent = Pending.NONE;
    private int unstored;
    private boolean closing;
    private boolean stopped;

    /** A key's place in the queue. A newer write of the key takes it over, with whoever waits for it. */
    static final class Pending {
        private static final Pending NONE = new Pending(new Write(RedisKey.of(""), "", 0, Write.REMOVAL), 0);

        static {
            NONE.stored.complete(null);
        }

        /** Fails if the database rejects the row. */
        final CompletableFuture<Void> stored = new CompletableFuture<>();

        private final long since = System.nanoTime();
        Write write;
        private long weight;

        private Pending(Write write, long weight) {
            this.write = write;
            this.weight = weight;
        }
    }

    private record Rejected(Write write, long weight, StoreException why) {}

    Backlog(MapSettings settings) {
        this.leastWeight = Math.max(1, MAX_BYTES / settings.maxBacklog());
        this.places = new Permits(leastWeight * settings.maxBacklog());
        this.delay = settings.flushEvery().toNanos();
    }

    long weigh(RedisKey key, byte[] json) {
        return Math.max(leastWeight, OVERHEAD + 2L * key.bytes().length + json.length);
    }

    /** Queues a write whose {@code weight} in places is held. Returns the future of its being stored or overtaken. */
    CompletableFuture<Void> add(Write write, long weight) {
        long freed = 0;
        Pending pending;
        synchronized (this) {
            pending = waiting.get(write.key());
            if (pending == null) {
                pending = new Pending(write, weight);
                waiting.put(write.key(), pending);
                newest = pending;
                unstored++;
            } else if (write.version() > pending.write.version()) {
                freed = pending.weight;
                pending.write = write;
                pending.weight = weight;
            } else {
                freed = weight;
            }
            if (waiting.size() == 1 || places.isHalfTaken()) {
                notifyAll();
            }
        }
        places.release(freed);
        return pending.stored;
    }

    /** Queues another node's write, and has it stored now. */
    CompletableFuture<Void> adopt(Write write) {
        long weight = weigh(write.key(), write.json());
        places.force(weight);
        CompletableFuture<Void> stored = add(write, weight);
        expedite();
        return stored;
    }

    /** Has everything that is queued stored now. Completes once each write has been stored or rejected. */
    CompletableFuture<Void> hurry() {
        return Futures.ended(expedite().stored);
    }

    private synchronized Pending expedite() {
        urgent = newest;
        notifyAll();
        return urgent;
    }

    /** Blocks until writes are due, and returns the oldest. Returns none once stopped. */
    synchronized List<Pending> take() throws InterruptedException {
        while (!stopped) {
            Iterator<Pending> oldestFirst = waiting.values().iterator();
            if (!oldestFirst.hasNext()) {
                wait();
                continue;
            }
            long early = oldestFirst.next().since + delay - System.nanoTime();
            if (early <= 0 || closing || !urgent.stored.isDone() || places.isHalfTaken()) {
                return takeBatch();
            }
            NANOSECONDS.timedWait(this, early);
        }
        return List.of();
    }

    private List<Pending> takeBatch() {
        List<Pending> batch = new ArrayList<>();
        long bytes = 0;
        for (Iterator<Pending> oldestFirst = waiting.values().iterator();
                oldestFirst.hasNext() && batch.size() < Table.MAX_BATCH && bytes < MAX_BATCH_BYTES; ) {
            Pending pending = oldestFirst.next();
            oldestFirst.remove();
            batch.add(pending);
            bytes += pending.write.json().length;
        }
        return batch;
    }

    /** Settles a batch that was taken. A rejected write keeps its place until it is stored or overtaken. */
    void settle(List<Pending> batch, Map<String, StoreException> rejections) {
        long freed = 0;
        synchronized (this) {
            for (Pending pending : batch) {
                Write write = pending.write;
                StoreException why = rejections.get(write.text());
                Rejected earlier = rejected.get(write.key());
                boolean overtakes = earlier == null || write.version() > earlier.write.version();
                if (earlier != null && (overtakes || (why == null && write.version() == earlier.write.version()))) {
                    rejected.remove(write.key());
                    freed += earlier.weight;
                }
                if (why != null && overtakes) {
                    rejected.put(write.key(), new Rejected(write, pending.weight, why));
                } else {
                    freed += pending.weight;
                }
            }
            unstored -= batch.size();
        }
        places.release(freed);
        batch.forEach(pending -> Futures.settle(pending.stored, null, rejections.get(pending.write.text())));
    }

    void retryRejected() {
        List<Rejected> again;
        synchronized (this) {
            again = List.copyOf(rejected.values());
        }
        for (Rejected row : again) {
            Futures.onDone(add(row.write, 0), (stored, stillRejected) -> {});
            expedite();
        }
    }

    synchronized boolean hasRejected(RedisKey key) {
        return rejected.containsKey(key);
    }

    synchronized boolean isRejected(Write write) {
        Rejected earlier = rejected.get(write.key());
        return earlier != null && earlier.write.version() == write.version();
    }

    /** Returns why one of the rows that the database rejects is, or null if there is none. */
    synchronized @Nullable StoreException rejection() {
        return rejected.isEmpty() ? null : rejected.values().iterator().next().why;
    }

    synchronized int size() {
        return unstored + rejected.size();
    }

    /** From now on, every write is due at once. */
    synchronized void beginClosing() {
        closing = true;
        notifyAll();
    }

    synchronized void stop() {
        stopped = true;
        notifyAll();
    }
}
