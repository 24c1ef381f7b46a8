package dev.headpond.cli.demo;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.mongodb.ConnectionString;
import com.mongodb.MongoClientSettings;
import com.mongodb.MongoException;
import com.mongodb.MongoTimeoutException;
import com.mongodb.ReadPreference;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoDatabase;
import dev.headpond.BackingStore;
import dev.headpond.mongodb.MongoStore;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.bson.Document;

final class MongoDb implements Database {
    private static final int CONNECT_SECONDS = 5;
    private static final int READ_SECONDS = 30;

    private final String url;
    private final MongoClient client;
    private final MongoDatabase database;

    MongoDb(String url) {
        this.url = url;
        ConnectionString address = parse(url);
        client = MongoClients.create(MongoClientSettings.builder()
                .applyToClusterSettings(cluster -> cluster.serverSelectionTimeout(CONNECT_SECONDS, SECONDS))
                .applyToSocketSettings(socket -> socket.readTimeout(READ_SECONDS, SECONDS))
                .applyConnectionString(address)
                .readPreference(ReadPreference.primary())
                .build());
        database = client.getDatabase(Objects.requireNonNullElse(address.getDatabase(), "headpond_demo"));
        try {
            database.listCollectionNames().first(); // Unlike a ping, this needs the credentials to be right.
        } catch (MongoException e) {
            client.close();
            String where = "MongoDB at " + String.join(",", address.getHosts());
            throw e instanceof MongoTimeoutException
                    ? new DemoException("Cannot reach " + where)
                    : new DemoException("Cannot use " + where, e);
        }
    }

    private static ConnectionString parse(String url) {
        try {
            return new ConnectionString(url);
        } catch (IllegalArgumentException | MongoException e) {
            throw new DemoException("--store is not a valid MongoDB URL", e);
        }
    }

    @Override
    public String product() {
        return "MongoDB";
    }

    @Override
    public String url() {
        return url;
    }

    @Override
    public BackingStore store() {
        return MongoStore.of(database);
    }

    @Override
    public Map<Long, Wallet> wallets(Names names) {
        Map<Long, Wallet> wallets = new HashMap<>();
        for (Document wallet : database.getCollection(names.wallets()).find()) {
            List<Number> deposits = wallet.getList("deposits", Number.class);
            wallets.put(
                    wallet.getLong("_id"),
                    new Wallet(deposits.stream().map(Number::longValue).toList()));
        }
        return wallets;
    }

    @Override
    public void drop(List<String> tables) {
        tables.forEach(table -> database.getCollection(table).drop());
    }

    @Override
    public void close() {
        client.close();
    }
}
