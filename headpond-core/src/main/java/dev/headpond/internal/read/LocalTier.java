package dev.headpond.internal.read;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.headpond.internal.link.RedisKey;
import dev.headpond.internal.link.Watches;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * L1. Nothing is removed when a key changes: its entry stops being {@linkplain Freshness fresh}, and keeps its place and
 * its popularity for the next read to refill. So there is no race between an invalidation and a read that is about to
 * insert.
 *
 * <p>Telling Caffeine of a hit writes to memory that all cores read, and matters only when something must be evicted. So
 * each entry reports just its first hits in each <i>era</i>, the time in which a sixteenth of L1 is inserted. That is
 * enough to keep a hot entry both recent and frequent, and any other is counted exactly.
 *
 * <p>Invariant: a key's watch is open only while the key is here, or is being read.
 */
final class LocalTier<V> {
    private static final int ERAS_PER_TURNOVER = 16;

    /** Caffeine's own count of a key's popularity stops here. */
    private static final int HITS_REPORTED_PER_ERA = 15;

    private final Watches watches;
    private final @Nullable Cache<Object, Slot<V>> slots;
    private final long insertsPerEra;
    private final AtomicLong inserts = new AtomicLong();
    private volatile int era;

    private static final class Slot<V> {
        final RedisKey key;
        final Entry<V> entry;

        // Threads race on these, which costs at most a hit reported too many or too few.
        private int era;
        private int hits;

        Slot(RedisKey key, Entry<V> entry) {
            this.key = key;
            this.entry = entry;
        }

        boolean shouldReportHit(int now) {
            if (era != now) {
                era = now;
                hits = 0;
            }
            if (hits >= HITS_REPORTED_PER_ERA) {
                return false;
            }
            hits++;
            return true;
        }
    }

    LocalTier(long maxEntries, Watches watches) {
        this.watches = watches;
        this.insertsPerEra = Math.max(1, maxEntries / ERAS_PER_TURNOVER);
        this.slots = maxEntries == 0
                ? null
                : Caffeine.newBuilder()
                        .maximumSize(maxEntries)
                        .executor(Runnable::run)
                        .<Object, Slot<V>>evictionListener((local, slot, cause) -> {
                            if (slot != null) {
                                watches.fire(slot.key);
                            }
                        })
                        .build();
    }

    boolean isOn() {
        return slots != null;
    }

    @Nullable
    Entry<V> fresh(Object local) {
        if (slots == null) {
            return null;
        }
        Slot<V> slot = slots.policy().getIfPresentQuietly(local);
        if (slot != null && slot.shouldReportHit(era)) {
            slot = slots.getIfPresent(local);
        }
        return slot != null && slot.entry.isFresh(System.nanoTime()) ? slot.entry : null;
    }

    void clear() {
        if (slots != null) {
            slots.invalidateAll();
        }
    }

    /** Ends a read of the key, keeping the entry if it has one worth keeping. */
    void finish(Key<?> key, @Nullable Entry<V> entry) {
        if (slots != null && entry != null && entry.isFresh(System.nanoTime())) {
            slots.put(key.local(), new Slot<>(key.redis(), entry));
            long count = inserts.incrementAndGet();
            if (count % insertsPerEra == 0) {
                era = (int) (count / insertsPerEra);
            }
        } else if (slots == null || !slots.asMap().containsKey(key.local())) {
            watches.fire(key.redis());
        }
    }
}
