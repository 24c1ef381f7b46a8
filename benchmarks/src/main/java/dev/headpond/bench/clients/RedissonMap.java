package dev.headpond.bench.clients;

import static java.util.Objects.requireNonNull;
import static org.awaitility.Awaitility.await;

import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoDatabase;
import com.mongodb.client.model.BulkWriteOptions;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.ReplaceOneModel;
import com.mongodb.client.model.ReplaceOptions;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.redisson.api.RLock;
import org.redisson.api.RMap;
import org.redisson.api.RedissonClient;
import org.redisson.api.map.MapWriter;
import org.redisson.api.map.WriteMode;
import org.redisson.api.options.MapOptions;

/** Redisson's write-behind map, with a short delay and large unordered bulk upserts. */
public final class RedissonMap implements ProductMap {
    private static final ReplaceOptions UPSERT = new ReplaceOptions().upsert(true);

    private final RedissonClient redisson;
    private final RMap<String, Product> map;

    /** Redisson has no flush, so this tracks the latest revision of each key until it is stored. */
    private final Map<String, Long> unstored = new ConcurrentHashMap<>();

    public RedissonMap(Servers servers, MongoDatabase database) {
        redisson = Redissons.connect(servers);
        map = redisson.getMap(MapOptions.<String, Product>name("redisson")
                .writer(new BulkWriter(database.getCollection(COLLECTION, Product.class)))
                .writeMode(WriteMode.WRITE_BEHIND)
                .writeBehindBatchSize(1000)
                .writeBehindDelay(20));
    }

    @Override
    public void put(String key, Product product) {
        unstored.put(key, product.revision());
        map.fastPut(key, product);
    }

    @Override
    public Product revise(String key) {
        RLock lock = map.getLock(key);
        lock.lock();
        try {
            Product product = requireNonNull(map.get(key)).revised();
            put(key, product);
            return product;
        } finally {
            lock.unlock();
        }
    }

    @Override
    public void flush() {
        await("Redisson's write-behind queue")
                .pollInterval(Duration.ofMillis(5))
                .atMost(Duration.ofMinutes(5))
                .until(unstored::isEmpty);
    }

    @Override
    public void close() {
        redisson.shutdown();
    }

    private final class BulkWriter implements MapWriter<String, Product> {
        private final MongoCollection<Product> collection;

        BulkWriter(MongoCollection<Product> collection) {
            this.collection = collection;
        }

        @Override
        public void write(Map<String, Product> products) {
            var upserts = products.entrySet().stream()
                    .map(entry -> new ReplaceOneModel<>(Filters.eq(entry.getKey()), entry.getValue(), UPSERT))
                    .toList();
            collection.bulkWrite(upserts, new BulkWriteOptions().ordered(false));
            products.forEach((key, product) -> unstored.remove(key, product.revision()));
        }

        @Override
        public void delete(Collection<String> keys) {
            collection.deleteMany(Filters.in("_id", keys));
        }
    }
}
