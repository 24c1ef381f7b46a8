package dev.headpond.bench.clients;

import org.jspecify.annotations.Nullable;

/** A peer used in the cheapest way: it loads without a lock, and overwrites the cached value after a change. */
abstract class CacheAside implements ProductCache {
    private final Catalog catalog;

    CacheAside(Catalog catalog) {
        this.catalog = catalog;
    }

    abstract @Nullable Product read(String key);

    abstract void write(String key, Product product);

    @Override
    public final Product get(String key) {
        Product product = read(key);
        if (product == null) {
            product = catalog.load(key);
            write(key, product);
        }
        return product;
    }

    @Override
    public final void revise(String key) {
        write(key, catalog.revise(key));
    }
}
