package dev.headpond.cli.demo;

import java.util.Arrays;
import java.util.Locale;
import java.util.Random;
import java.util.stream.IntStream;

/** The products that shoppers ask for, in order. */
final class Workload {
    private static final int ZIPF_PRODUCTS = 20_000;
    private static final int ZIPF_REQUESTS = 200_000;
    private static final long ZIPF_SEED = 1;

    private final String source;
    private final long[] products;

    Workload(String source, long[] products) {
        this.source = source;
        this.products = products;
    }

    /** The product of rank n is asked for in proportion to 1/n. */
    static Workload zipf() {
        double[] cumulative = IntStream.rangeClosed(1, ZIPF_PRODUCTS)
                .mapToDouble(n -> 1.0 / n)
                .toArray();
        Arrays.parallelPrefix(cumulative, Double::sum);
        long[] products = new Random(ZIPF_SEED)
                .doubles(ZIPF_REQUESTS, 0, cumulative[ZIPF_PRODUCTS - 1])
                .mapToLong(point -> Math.abs(Arrays.binarySearch(cumulative, point) + 1))
                .toArray();
        return new Workload("a seeded Zipf workload", products);
    }

    int size() {
        return products.length;
    }

    long product(int request) {
        return products[request];
    }

    int distinctProducts() {
        long[] sorted = Arrays.stream(products).sorted().toArray();
        return (int) IntStream.range(0, sorted.length)
                .filter(i -> i == 0 || sorted[i] != sorted[i - 1])
                .count();
    }

    String describe() {
        return String.format(Locale.ROOT, "%,d requests for %,d products, from %s", size(), distinctProducts(), source);
    }
}
