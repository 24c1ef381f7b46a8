package dev.headpond.integration;

import dev.headpond.BackingStore;
import dev.headpond.store.Table;
import dev.headpond.store.TableSpec;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A real store, with a way to run something once just before or after one of its table's methods. */
final class HookedStore implements BackingStore {
    private final BackingStore real;
    private final Map<String, Hook> hooks = new ConcurrentHashMap<>();

    interface Hook {
        void run() throws Exception;
    }

    HookedStore(BackingStore real) {
        this.real = real;
    }

    void before(String method, Hook hook) {
        hooks.put("before " + method, hook);
    }

    void after(String method, Hook hook) {
        hooks.put("after " + method, hook);
    }

    Database.Stall stallBefore(String method) {
        Database.Stall stall = new Database.Stall();
        before(method, stall::hold);
        return stall;
    }

    Database.Stall stallAfter(String method) {
        Database.Stall stall = new Database.Stall();
        after(method, stall::hold);
        return stall;
    }

    @Override
    public Table open(TableSpec spec) {
        Table table = real.open(spec);
        return (Table) Proxy.newProxyInstance(
                Table.class.getClassLoader(), new Class<?>[] {Table.class}, (proxy, method, args) -> {
                    run("before " + method.getName());
                    try {
                        Object result = method.invoke(table, args);
                        run("after " + method.getName());
                        return result;
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }

    private void run(String point) throws Exception {
        Hook hook = hooks.remove(point);
        if (hook != null) {
            hook.run();
        }
    }
}
