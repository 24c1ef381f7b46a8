package dev.headpond.cli.demo;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Supplier;

/** Undoes what the demo set up, last thing first, when it ends or on Ctrl-C. */
final class Cleanup implements AutoCloseable {
    private final Deque<AutoCloseable> steps = new ArrayDeque<>();
    private final Thread hook = new Thread(this::interrupt, "cleanup");
    private final Progress progress;
    private volatile boolean interrupted;

    Cleanup(Progress progress) {
        this.progress = progress;
        Runtime.getRuntime().addShutdownHook(hook);
    }

    /** Opens a resource under the lock, so that Ctrl-C cannot come between creating and remembering it. */
    synchronized <T extends AutoCloseable> T open(Supplier<T> opener) {
        if (interrupted) {
            throw new DemoException("Interrupted");
        }
        T resource = opener.get();
        steps.push(resource);
        return resource;
    }

    void later(AutoCloseable step) {
        open(() -> step);
    }

    boolean wasInterrupted() {
        return interrupted;
    }

    @Override
    public void close() {
        progress.end();
        undo();
        try {
            Runtime.getRuntime().removeShutdownHook(hook);
        } catch (IllegalStateException shuttingDown) {
            interrupted = true;
        }
    }

    private void interrupt() {
        interrupted = true;
        progress.say("Interrupted. Cleaning up.");
        progress.end();
        undo();
    }

    private synchronized void undo() {
        while (!steps.isEmpty()) {
            try {
                steps.pop().close();
            } catch (Exception e) {
                System.err.println("headpond: could not clean up: " + e.getMessage());
            }
        }
    }
}
