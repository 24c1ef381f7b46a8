package dev.headpond.bench.harness;

import java.util.stream.DoubleStream;

/** The median of some figures, and their range. */
public record Spread(double median, double min, double max) {
    public static Spread of(DoubleStream figures) {
        double[] sorted = figures.sorted().toArray();
        int count = sorted.length;
        return new Spread((sorted[(count - 1) / 2] + sorted[count / 2]) / 2, sorted[0], sorted[count - 1]);
    }
}
