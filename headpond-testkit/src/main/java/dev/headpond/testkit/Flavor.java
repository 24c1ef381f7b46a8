package dev.headpond.testkit;

import java.nio.file.Path;
import redis.embedded.core.ExecutableProvider;

/** Which Redis to run. */
public enum Flavor {
    /** A Redis of 6.2 or later on PATH, or else the newest that the kit knows. */
    LATEST,
    /** The oldest Redis that Headpond supports. */
    V6_2,
    VALKEY;

    Path executable() {
        Program program = switch (this) {
            case LATEST -> new Program("redis-server", "redis-server=8.8", " v=(6\\.2|[7-9]|\\d\\d)\\.");
            case V6_2 -> new Program("redis-server", "redis-server=6.2", " v=6\\.2\\.");
            case VALKEY -> new Program("valkey-server", "valkey-server=9.1", " v=");
        };
        return program.find().orElseGet(() -> {
            if (this == VALKEY) {
                throw program.missing();
            }
            return Embedded.REDIS_6_2;
        });
    }

    /** Unpacked on first use. */
    private static final class Embedded {
        static final Path REDIS_6_2 = Unchecked.get(
                () -> ExecutableProvider.newJarResourceProvider().get().toPath());
    }
}
