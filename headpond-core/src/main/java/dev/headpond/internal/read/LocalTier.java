package dev.headpond.internal.read;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.headpond.internal.link.RedisKey;
import dev.headpond.internal.link.Watches;
import org.jspecify.annotations.Nullable;

/**
 * L1. Nothing is removed when a key changes: its entry stops being {@linkplain Freshness fresh}, and keeps its place and
 * its popularity for the next read to refill. So there is no race between an invalidation and a read that is about to
 * insert.
 *
 * <p>Invariant: a key's watch is open only while the key is here, or is being read.
 */
final class LocalTier<V> {
    private final Watches watches;
    private final @Nullable Cache<Object, Slot<V>> slots;

    private record Slot<V>(RedisKey key, Entry<V> entry) {}

    LocalTier(long maxEntries, Watches watches) {
        this.watches = watches;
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
        Slot<V> slot = slots == null ? null : slots.getIfPresent(local);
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
        } else if (slots == null || !slots.asMap().containsKey(key.local())) {
            watches.fire(key.redis());
        }
    }
}
