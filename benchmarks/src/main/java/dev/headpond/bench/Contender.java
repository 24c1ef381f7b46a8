package dev.headpond.bench;

import dev.headpond.bench.clients.Servers;
import dev.headpond.bench.harness.Workload;
import java.util.function.Function;

/**
 * A library in a row.
 *
 * @param offersLess what it lacks beside Headpond in this row, or empty
 * @param setUp runs in the contender's own JVM
 */
record Contender(String name, String offersLess, Function<Servers, Workload> setUp) {
    static final String HEADPOND = "headpond";

    boolean isHeadpond() {
        return name.equals(HEADPOND);
    }
}
