package dev.headpond.internal.map;

import dev.headpond.internal.link.RedisKey;
import dev.headpond.internal.read.Stored;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A change that Redis has accepted and the database is owed.
 *
 * @param text the key as the store knows it
 * @param json empty for a removal
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Write(RedisKey key, String text, long version, byte[] json) {
    static final byte[] REMOVAL = {};

    /** Returns the write that made an entry, or null if that is no value or removal. */
    static @Nullable Write of(RedisKey key, String text, byte @Nullable [] stored) {
        long version = stored != null && Stored.isAnswer(stored)
                ? Stored.number(stored, Stored.STAMP_AT, Stored.STAMP_BYTES)
                : -1;
        return stored == null || version < 0
                ? null
                : new Write(key, text, version, Arrays.copyOfRange(stored, Stored.BODY_AT, stored.length));
    }

    static byte[] entry(byte[] timeline, long version, byte[] json) {
        return Stored.of(
                json.length == 0 ? Stored.NO_ROW : Stored.VALUE,
                timeline,
                Stored.digits(version, Stored.STAMP_BYTES),
                json);
    }

    boolean isRemoval() {
        return json.length == 0;
    }
}
