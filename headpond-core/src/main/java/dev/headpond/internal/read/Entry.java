package dev.headpond.internal.read;

import dev.headpond.internal.codec.ValueCodec;
import org.jspecify.annotations.Nullable;

/**
 * A value or "no such row", as L1 holds it and as callers share it. No caller can change what another reads: an
 * immutable value is kept as it is, and any other as bytes, which each reader decodes. Immutable.
 *
 * @param freshness null if it was good only for the callers that were waiting for it
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Entry<V>(
        @Nullable V shared,
        byte @Nullable [] stored,
        @Nullable Freshness freshness) {

    static <V> Entry<V> of(@Nullable V decoded, byte[] stored, ValueCodec<V> codec, @Nullable Freshness freshness) {
        return decoded == null || codec.isShareable(decoded)
                ? new Entry<>(decoded, null, freshness)
                : new Entry<>(null, stored, freshness);
    }

    Entry<V> with(Freshness other) {
        return new Entry<>(shared, stored, other);
    }

    boolean isFresh(long now) {
        return freshness != null && freshness.holds(now);
    }
}
