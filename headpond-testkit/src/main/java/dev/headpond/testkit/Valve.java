package dev.headpond.testkit;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;

/** Delays or holds one direction of all the connections of a {@link FaultProxy}. */
final class Valve {
    private long delayNanos;
    private boolean held;

    synchronized void delay(Duration delay) {
        delayNanos = delay.toNanos();
        notifyAll();
    }

    synchronized void hold() {
        held = true;
    }

    synchronized void release() {
        held = false;
        notifyAll();
    }

    /** Waits until bytes that arrived at this {@link System#nanoTime} may go on. */
    synchronized void pass(long arrived) throws InterruptedException {
        while (held || System.nanoTime() - arrived < delayNanos) {
            NANOSECONDS.timedWait(this, held ? Long.MAX_VALUE : arrived + delayNanos - System.nanoTime());
        }
    }
}
