package dev.headpond.bench.harness;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.Map;

/** The JVM's exact count of the bytes that each thread has allocated. Virtual threads count on their carriers. */
record Allocations(Map<Long, Long> bytesByThread) {
    static Allocations now() {
        var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long[] ids = threads.getAllThreadIds();
        long[] bytes = threads.getThreadAllocatedBytes(ids);
        Map<Long, Long> bytesByThread = new HashMap<>();
        for (int i = 0; i < ids.length; i++) {
            if (bytes[i] >= 0) {
                bytesByThread.put(ids[i], bytes[i]);
            }
        }
        return new Allocations(bytesByThread);
    }

    /** Leaves out threads that have ended since. */
    long since(Allocations earlier) {
        long total = 0;
        for (var thread : bytesByThread.entrySet()) {
            total += thread.getValue() - earlier.bytesByThread.getOrDefault(thread.getKey(), 0L);
        }
        return total;
    }
}
