package dev.headpond.internal.read;

import org.jspecify.annotations.Nullable;

/**
 * What a cache's entries must be stamped with to count. Replacing it voids them all at once.
 *
 * @param stamp null if there is none to check
 * @param usable false if it could not be learnt, and so nothing in Redis can be believed
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record Generation(byte @Nullable [] stamp, @Nullable Freshness freshness, boolean usable) {

    /** For a structure without generations. */
    public static final Generation NONE = new Generation(null, null, true);

    boolean covers(byte[] stored) {
        return usable && (stamp == null || Stored.hasStamp(stamp, stored));
    }

    public byte[] stampOrZeros() {
        return stamp == null ? Stored.digits(0, Stored.STAMP_BYTES) : stamp;
    }
}
