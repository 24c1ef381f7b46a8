package dev.headpond.testkit;

import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.function.BooleanSupplier;

/** Polls servers that may not be answering yet. */
final class Await {
    private static final Duration LIMIT = Duration.ofSeconds(60);

    private Await() {}

    /** Waits for the condition, which counts as false while a server is unreachable or replies with an error. */
    static void until(String what, BooleanSupplier condition) {
        long deadline = System.nanoTime() + LIMIT.toNanos();
        RuntimeException lastFailure = null;
        while (System.nanoTime() - deadline < 0) {
            try {
                if (condition.getAsBoolean()) {
                    return;
                }
            } catch (UncheckedIOException | RedisErrorException e) {
                lastFailure = e;
            }
            Unchecked.run(() -> Thread.sleep(20));
        }
        throw new IllegalStateException("Waited " + LIMIT.toSeconds() + " s for " + what, lastFailure);
    }
}
