package dev.headpond.internal.link;

import dev.headpond.RedisUnavailableException;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads one string key. This is the only operation that Redis tracks. */
public final class Fetch extends Op<Fetch.Reply> {
    private final int expectedBytes;
    private final Predicate<byte @Nullable []> watchIf;

    /**
     * What a key held.
     *
     * @param stored null if the key is absent
     * @param watch fires at the first change after this read; null if none was asked for
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    public record Reply(byte @Nullable [] stored, @Nullable Watch watch, Moment at) {

        public Watch requiredWatch() {
            return Objects.requireNonNull(watch);
        }
    }

    /** Opens a watch if {@code watchIf} accepts what the key holds. The caller must see to it that the watch is fired. */
    public Fetch(RedisKey key, long deadline, int expectedBytes, Predicate<byte @Nullable []> watchIf) {
        super(key, deadline);
        this.expectedBytes = expectedBytes;
        this.watchIf = watchIf;
    }

    /** Runs in wire order, so a push either precedes this read or finds its watch. */
    void answer(byte @Nullable [] stored, Moment at, Watches watches) {
        if (!isDone()) {
            complete(new Reply(stored, watchIf.test(stored) ? watches.open(key) : null, asking ? at.untracked() : at));
        }
    }

    @Override
    void abandon(String reason) {
        completeExceptionally(new RedisUnavailableException(reason + ". The read is safe to repeat."));
    }

    @Override
    public int heldBytes() {
        return OVERHEAD + key.bytes().length;
    }

    @Override
    public int wireBytes() {
        return key.bytes().length + expectedBytes;
    }
}
