package dev.headpond.internal.read;

import java.time.Duration;

/** What the user chose for a structure's reads. */
public record ReadSettings(String name, long localMaxEntries, Duration loadTimeout, int maxConcurrentLoads) {
    public static final long DEFAULT_LOCAL_ENTRIES = 10_000;
    public static final int DEFAULT_CONCURRENT_LOADS = 64;
}
