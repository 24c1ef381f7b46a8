package dev.headpond.bench.work;

import dev.headpond.bench.clients.Product;
import dev.headpond.bench.clients.ProductCache;
import dev.headpond.bench.clients.Servers;
import java.util.List;
import java.util.stream.IntStream;

/** Hits in Redis from one thread, which starts a wave of reads of distinct keys and then waits for them all. */
public final class WaveHits extends Hits<ProductCache.Pipelined> {
    public static final int WAVE = 1024;

    private final List<String> keys =
            IntStream.range(0, KEYS).mapToObj(catalog::key).toList();

    public WaveHits(Servers servers, ProductCache.Factory<ProductCache.Pipelined> factory) {
        super(servers, factory, 0);
    }

    @Override
    public void call(int caller, long turn) {
        int first = (int) (turn * WAVE % KEYS);
        var products = cache.getWave(keys.subList(first, first + WAVE));
        for (int i = 0; i < WAVE; i++) {
            Product.check(first + i, products.get(i));
        }
    }
}
