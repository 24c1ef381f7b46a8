package dev.headpond.internal.link;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.cluster.SlotHash;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The name of a Redis key. Immutable. Comparable, so that keys chosen to collide cannot slow a hash map down. */
public final class RedisKey implements Comparable<RedisKey> {
    public static final int SLOTS = SlotHash.SLOT_COUNT;

    private final byte[] bytes;
    private int hash;
    private int slotPlusOne;

    public RedisKey(byte[] bytes) {
        this.bytes = bytes;
    }

    public static RedisKey of(String name) {
        return new RedisKey(name.getBytes(UTF_8));
    }

    /** Returns a short hash tag, braces included, that puts a key into a slot from {@code first} to {@code last}. */
    public static String tagFor(int first, int last) {
        for (int n = 0; ; n++) {
            String tag = Integer.toString(n, 36);
            int slot = SlotHash.getSlot(tag);
            if (first <= slot && slot <= last) {
                return "{" + tag + "}";
            }
        }
    }

    /** Returns the key that has this one as its prefix. */
    public RedisKey plus(byte[] suffix) {
        byte[] joined = Arrays.copyOf(bytes, bytes.length + suffix.length);
        System.arraycopy(suffix, 0, joined, bytes.length, suffix.length);
        return new RedisKey(joined);
    }

    public byte[] bytes() {
        return bytes;
    }

    public int slot() {
        int known = slotPlusOne;
        if (known == 0) {
            known = SlotHash.getSlot(bytes) + 1;
            slotPlusOne = known;
        }
        return known - 1;
    }

    @Override
    public int compareTo(RedisKey other) {
        return Arrays.compare(bytes, other.bytes);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof RedisKey key && Arrays.equals(bytes, key.bytes);
    }

    @Override
    public int hashCode() {
        int known = hash;
        if (known == 0) {
            known = Arrays.hashCode(bytes);
            hash = known;
        }
        return known;
    }

    @Override
    public String toString() {
        return new String(bytes, UTF_8);
    }
}
