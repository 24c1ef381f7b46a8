package dev.headpond.bench.harness;

/** What one contender did in one round. The allocation covers every thread, and the draining of background work. */
public record Round(long operations, long nanos, long p99Nanos, long allocatedBytes) {
    public double perSecond() {
        return operations * 1e9 / nanos;
    }
}
