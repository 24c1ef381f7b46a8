package dev.headpond.internal.read;

import dev.headpond.internal.link.Trust;
import dev.headpond.internal.link.Watch;
import org.jspecify.annotations.Nullable;

/**
 * The conditions under which something that was read may still be served.
 *
 * @param watch fires when the key changes
 * @param until when it expires or, if untracked, when {@code maxStaleness} has passed since its read began
 * @param trust null if untracked
 * @param generation the freshness of the generation that it belongs to, if any
 */
public record Freshness(
        Watch watch,
        long until,
        @Nullable Trust trust,
        @Nullable Freshness generation) {

    public boolean holds(long now) {
        return now - until < 0
                && !watch.isDone()
                && (trust == null || trust.holds(now))
                && (generation == null || generation.holds(now));
    }
}
