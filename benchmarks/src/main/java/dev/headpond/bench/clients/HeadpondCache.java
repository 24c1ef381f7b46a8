package dev.headpond.bench.clients;

import dev.headpond.Headpond;
import dev.headpond.TieredCache;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Headpond with its default settings. */
public final class HeadpondCache implements ProductCache.Pipelined {
    private final Catalog catalog;
    private final Headpond pond;
    private final TieredCache<String, Product> cache;

    public HeadpondCache(Servers servers, Catalog catalog, int localEntries) {
        this.catalog = catalog;
        pond = Headpond.connect(servers.redisUri());
        cache = pond.cache("products", String.class, Product.class)
                .loader(catalog::load)
                .localMaxEntries(localEntries)
                .build();
    }

    @Override
    public @Nullable Product get(String key) {
        return cache.get(key);
    }

    @Override
    public List<? extends @Nullable Product> getWave(List<String> keys) {
        var reads = keys.stream().map(cache.async()::get).toList();
        CompletableFuture.allOf(reads.toArray(new CompletableFuture<?>[0])).join();
        return reads.stream().map(CompletableFuture::join).toList();
    }

    @Override
    public void revise(String key) {
        cache.invalidateAround(key, () -> catalog.revise(key));
    }

    @Override
    public void close() {
        pond.close();
    }
}
