package dev.headpond.bench.clients;

import com.mongodb.client.MongoDatabase;

/** A map in Redis that is written behind to MongoDB, through one library. Thread-safe. */
public interface ProductMap extends AutoCloseable {
    /** The collection, which holds a document with the product's fields for each key. */
    String COLLECTION = "products";

    void put(String key, Product product);

    /** Atomically replaces the key's product, which must exist, with its next revision. */
    Product revise(String key);

    /** Waits until every write is in MongoDB. */
    void flush();

    @Override
    void close();

    @FunctionalInterface
    interface Factory {
        ProductMap open(Servers servers, MongoDatabase database);
    }
}
