package dev.headpond.bench.harness;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;

/** Keeps one contender's compiling and garbage collection out of the next contender's turn. */
public final class Quiet {
    private static final Duration GLANCE = Duration.ofMillis(30);
    private static final int MAX_GLANCES = 25;

    private Quiet() {}

    /** Waits, for under a second, until this JVM uses less than half a core. */
    public static void settle() throws InterruptedException {
        var system = (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
        for (int glance = 0; glance < MAX_GLANCES; glance++) {
            long before = system.getProcessCpuTime();
            Thread.sleep(GLANCE.toMillis());
            if (system.getProcessCpuTime() - before < GLANCE.toNanos() / 2) {
                return;
            }
        }
    }
}
