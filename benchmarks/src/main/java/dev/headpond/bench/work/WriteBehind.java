package dev.headpond.bench.work;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoDatabase;
import com.mongodb.client.model.Accumulators;
import com.mongodb.client.model.Aggregates;
import dev.headpond.bench.clients.ProductMap;
import dev.headpond.bench.clients.Servers;
import dev.headpond.bench.harness.Workload;
import java.util.List;
import org.bson.Document;

/** Writes to a map, which are checked in MongoDB after each round. */
abstract class WriteBehind implements Workload {
    final ProductMap map;
    private final MongoClient mongo;
    private final MongoDatabase database;

    WriteBehind(Servers servers, ProductMap.Factory factory) {
        mongo = MongoClients.create(servers.mongoUri());
        database = mongo.getDatabase("bench" + ProcessHandle.current().pid());
        map = factory.open(servers, database);
    }

    @Override
    public final void drain() {
        map.flush();
    }

    /** Every write adds one to its key's revision, so the stored revisions must add up to the writes. */
    @Override
    public final void verify(long operations) {
        Document total = database.getCollection(ProductMap.COLLECTION)
                .aggregate(List.of(Aggregates.group(0, Accumulators.sum("revisions", "$revision"))))
                .first();
        Checks.expect(
                "writes in MongoDB",
                operations,
                total == null ? 0 : total.get("revisions", Number.class).longValue());
    }

    @Override
    public final void close() {
        map.close();
        mongo.close();
    }
}
