package dev.headpond.internal.map;

import dev.headpond.internal.Node;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Looks after the removals in a map's store: it finishes recent ones whose node may have died, and forgets old ones. */
final class Sweeper {
    private static final Logger log = LoggerFactory.getLogger(Sweeper.class);
    private static final Duration PERIOD = Duration.ofMinutes(1);

    private final Rows rows;
    private final Duration recent;
    private final Executor blocking;
    private CompletableFuture<Void> sweeping = CompletableFuture.completedFuture(null);

    static void start(Node node, MapSettings settings, Rows rows) {
        Sweeper sweeper = new Sweeper(node, settings, rows);
        node.timers().every(PERIOD, sweeper::tick);
    }

    private Sweeper(Node node, MapSettings settings, Rows rows) {
        this.rows = rows;
        this.recent = PERIOD.plus(settings.flushEvery()).multipliedBy(2);
        this.blocking = node.workers().blocking();
    }

    private void tick() {
        if (sweeping.isDone()) {
            sweeping = CompletableFuture.runAsync(this::sweep, blocking).exceptionally(failure -> {
                log.debug("A sweep of removals failed. The next covers it.", failure);
                return null;
            });
        }
    }

    private void sweep() {
        rows.sweep(Rows.versionAgo(recent), Long.MAX_VALUE, false);
        // A day later than writes stop being accepted, in case clocks differ.
        rows.sweep(0, Rows.versionAgo(Rows.MEMORY.plusDays(1)), true);
    }
}
