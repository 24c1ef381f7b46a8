package dev.headpond.bench.work;

import dev.headpond.bench.clients.Product;
import dev.headpond.bench.clients.ProductMap;
import dev.headpond.bench.clients.Servers;
import dev.headpond.bench.harness.Workload;

/** Puts, in which each caller cycles through keys of its own. */
public final class Puts extends WriteBehind {
    public static final int CALLERS = 64;

    private final int keysPerCaller;

    private Puts(Servers servers, ProductMap.Factory factory, int keysPerCaller) {
        super(servers, factory);
        this.keysPerCaller = keysPerCaller;
    }

    /** Overwrites about ten thousand keys. */
    public static Workload overwriting(Servers servers, ProductMap.Factory factory) {
        return new Puts(servers, factory, 10_000 / CALLERS);
    }

    /** Writes no key twice, so that every put must be stored. */
    public static Workload distinct(Servers servers, ProductMap.Factory factory) {
        return new Puts(servers, factory, Integer.MAX_VALUE / CALLERS);
    }

    @Override
    public void call(int caller, long turn) {
        int id = (int) (turn % keysPerCaller) * CALLERS + caller;
        map.put(Product.key(id), Product.of(id, turn / keysPerCaller + 1));
    }
}
