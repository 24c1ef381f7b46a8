package dev.headpond.bench.work;

import dev.headpond.bench.clients.Catalog;
import dev.headpond.bench.clients.Product;
import dev.headpond.bench.clients.ProductCache;
import dev.headpond.bench.clients.Servers;
import dev.headpond.bench.harness.Workload;

/** Reads of keys that are all cached. Each caller walks through all the keys, from a place of its own. */
public class Hits<C extends ProductCache> implements Workload {
    static final int KEYS = 4096;

    final Catalog catalog = new Catalog(KEYS);
    final C cache;

    Hits(Servers servers, ProductCache.Factory<C> factory, int localEntries) {
        cache = factory.open(servers, catalog, localEntries);
        Checks.fill(cache, catalog);
    }

    /** Hits in an L1 that has room for every key. */
    public static Workload local(Servers servers, ProductCache.Factory<?> factory) {
        return new Hits<>(servers, factory, 2 * KEYS);
    }

    /** Hits in Redis, with no L1. */
    public static Workload redis(Servers servers, ProductCache.Factory<?> factory) {
        return new Hits<>(servers, factory, 0);
    }

    @Override
    public void call(int caller, long turn) {
        // Each caller has its own odd stride, so that callers who meet on a key do not go on to share every read.
        int id = (int) (caller * 61L + turn * (2L * caller + 1)) & (KEYS - 1);
        Product.check(id, cache.get(catalog.key(id)));
    }

    @Override
    public final void verify(long operations) {
        Checks.expect("loads, one for each key", KEYS, catalog.loads());
    }

    @Override
    public final void close() {
        cache.close();
    }
}
