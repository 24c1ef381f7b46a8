package dev.headpond.internal.map;

import dev.headpond.BackingStore;
import dev.headpond.internal.read.ReadSettings;
import java.time.Duration;

/**
 * What the user chose for a map.
 *
 * @param flushEvery zero for write-through
 */
public record MapSettings(
        ReadSettings reads,
        BackingStore store,
        Duration flushEvery,
        Duration idleTtl,
        int maxBacklog,
        boolean staleReadsWithoutRedis) {

    String name() {
        return reads.name();
    }

    boolean writesThrough() {
        return flushEvery.isZero();
    }
}
