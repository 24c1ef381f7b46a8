package dev.headpond.bench.clients;

import static java.util.Objects.requireNonNull;

import com.mongodb.client.MongoDatabase;
import dev.headpond.DurableMap;
import dev.headpond.Headpond;
import dev.headpond.mongodb.MongoStore;

/** Headpond with its default settings. */
public final class HeadpondMap implements ProductMap {
    private final Headpond pond;
    private final DurableMap<String, Product> map;

    public HeadpondMap(Servers servers, MongoDatabase database) {
        pond = Headpond.connect(servers.redisUri());
        map = pond.map(COLLECTION, String.class, Product.class)
                .writeBehind(MongoStore.of(database))
                .build();
    }

    @Override
    public void put(String key, Product product) {
        map.put(key, product);
    }

    @Override
    public Product revise(String key) {
        return map.update(key, product -> requireNonNull(product).revised());
    }

    @Override
    public void flush() {
        map.flush();
    }

    @Override
    public void close() {
        pond.close();
    }
}
