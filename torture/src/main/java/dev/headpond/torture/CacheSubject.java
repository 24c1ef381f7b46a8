package dev.headpond.torture;

import static com.mongodb.client.model.Filters.eq;
import static com.mongodb.client.model.Updates.inc;
import static dev.headpond.torture.Subject.note;

import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.FindOneAndUpdateOptions;
import com.mongodb.client.model.ReturnDocument;
import dev.headpond.TieredCache;
import dev.headpond.torture.Call.Op;
import dev.headpond.torture.Call.Structure;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.random.RandomGenerator;
import org.bson.Document;
import org.jspecify.annotations.Nullable;

/** A cache over a MongoDB collection of counters, which are incremented inside {@code invalidateAround}. */
final class CacheSubject implements Subject {
    private static final String COUNT = "count";
    private static final FindOneAndUpdateOptions UPSERT =
            new FindOneAndUpdateOptions().upsert(true).returnDocument(ReturnDocument.AFTER);

    private final TieredCache<Long, Long> cache;
    private final MongoCollection<Document> rows;
    private final Executor changes = Executors.newCachedThreadPool();

    CacheSubject(TieredCache<Long, Long> cache, MongoCollection<Document> rows) {
        this.cache = cache;
        this.rows = rows;
    }

    @Override
    public Structure structure() {
        return Structure.CACHE;
    }

    @Override
    public Op chooseWrite(int key, RandomGenerator random) {
        return Op.INCREMENT;
    }

    @Override
    public void call(Op op, long key, Journal.Entry entry) {
        if (op == Op.GET) {
            note(
                    entry,
                    cache.get(
                            key,
                            k -> entry.inUserCode(() -> Optional.ofNullable(load(k)))
                                    .orElse(null)));
        } else {
            cache.invalidateAround(key, () -> increment(key, entry));
        }
    }

    @Override
    public CompletableFuture<?> callAsync(Op op, long key, Journal.Entry entry) {
        return op == Op.GET
                ? cache.async().get(key, this::load).thenAccept(count -> note(entry, count))
                : cache.async()
                        .invalidateAround(
                                key, () -> CompletableFuture.supplyAsync(() -> increment(key, entry), changes));
    }

    @Override
    public CompletableFuture<?> probe(long key) {
        return cache.async().invalidate(key).thenCompose(done -> cache.async().get(key, this::load));
    }

    @Override
    public void flush() {
        // A cache's changes go straight to the database.
    }

    private @Nullable Long load(Long key) {
        Document row = rows.find(eq(key)).first();
        return row == null ? null : row.getLong(COUNT);
    }

    private long increment(long key, Journal.Entry entry) {
        long count =
                entry.inUserCode(() -> Objects.requireNonNull(rows.findOneAndUpdate(eq(key), inc(COUNT, 1L), UPSERT))
                        .getLong(COUNT));
        entry.value(count);
        return count;
    }
}
