package dev.headpond.mongodb;

import com.mongodb.ErrorCategory;
import com.mongodb.MongoBulkWriteException;
import com.mongodb.MongoCommandException;
import com.mongodb.MongoException;
import com.mongodb.MongoWriteException;
import com.mongodb.WriteError;
import com.mongodb.bulk.BulkWriteError;
import com.mongodb.client.FindIterable;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoDatabase;
import com.mongodb.client.model.BulkWriteOptions;
import com.mongodb.client.model.DeleteOneModel;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.InsertOneModel;
import com.mongodb.client.model.Projections;
import com.mongodb.client.model.ReplaceOneModel;
import com.mongodb.client.model.ReplaceOptions;
import com.mongodb.client.model.WriteModel;
import dev.headpond.StoreException;
import dev.headpond.store.Mark;
import dev.headpond.store.Table;
import dev.headpond.store.TableSpec.KeyType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonInt64;
import org.bson.BsonString;
import org.bson.BsonType;
import org.bson.BsonValue;
import org.bson.RawBsonDocument;
import org.jspecify.annotations.Nullable;

/**
 * A collection in which a document is only ever replaced by one of a higher {@code _version}.
 *
 * <p>A plain insert costs the server far less than an upsert, and a refused one far more, so a write first looks up
 * which keys exist, unless the last batch had only new ones. That is only a hint: the guard is in each operation. A
 * duplicate {@code _id} does not prove that a write is too old, since it may have lost a race to an <em>older</em>
 * version, so such a write goes round again.
 */
final class VersionedCollection {
    static final String ID = "_id";
    static final String VERSION = "_version";

    private static final int MAX_DOCUMENT_BYTES = 16 * 1024 * 1024;
    private static final int MAX_ROUNDS = 50;
    private static final int NAMESPACE_EXISTS = 48;
    private static final BulkWriteOptions UNORDERED = new BulkWriteOptions().ordered(false);

    /** A document to store, with the key and version that it holds. */
    record Entry(String key, long version, RawBsonDocument document) {}

    private final MongoCollection<RawBsonDocument> documents;
    private final BsonType idType;
    private volatile boolean lastKeysWereNew;

    private VersionedCollection(MongoCollection<RawBsonDocument> documents, KeyType keyType) {
        this.documents = documents;
        this.idType = keyType == KeyType.INTEGER ? BsonType.INT64 : BsonType.STRING;
    }

    /** Creates the collection, or checks that the existing one can be used. */
    static VersionedCollection open(MongoDatabase database, String name, KeyType keyType) {
        var collection = new VersionedCollection(database.getCollection(name, RawBsonDocument.class), keyType);
        BsonDocument existing = database.listCollections(BsonDocument.class)
                .filter(Filters.eq("name", name))
                .first();
        if (existing == null) {
            create(database, name);
            return collection;
        }
        String flaw = collection.flaw(existing);
        if (flaw != null) {
            throw new StoreException("MongoDB collection '%s' cannot be used: %s. Give the structure another name."
                    .formatted(name, flaw));
        }
        return collection;
    }

    private static void create(MongoDatabase database, String name) {
        try {
            database.createCollection(name);
        } catch (MongoCommandException e) {
            if (e.getErrorCode() != NAMESPACE_EXISTS) {
                throw e;
            }
        }
    }

    private @Nullable String flaw(BsonDocument description) {
        BsonDocument options = description.getDocument("options");
        if (!description.getString("type").getValue().equals("collection") || options.containsKey("capped")) {
            return "it is a view, a time series or capped";
        }
        if (options.containsKey("collation")) {
            return "it has a collation, which could take different keys for the same";
        }
        RawBsonDocument sample = documents.find().first();
        if (sample != null && (idOf(sample).getBsonType() != idType || !sample.isInt64(VERSION))) {
            return "its documents need an _id of type %s and a _version of type INT64".formatted(idType);
        }
        return null;
    }

    MongoCollection<RawBsonDocument> documents() {
        return documents;
    }

    BsonValue id(String key) {
        return idType == BsonType.INT64 ? new BsonInt64(Long.parseLong(key)) : new BsonString(key);
    }

    static String key(RawBsonDocument document) {
        BsonValue id = idOf(document);
        return id.isString()
                ? id.asString().getValue()
                : Long.toString(id.asNumber().longValue());
    }

    private static BsonValue idOf(RawBsonDocument document) {
        return Objects.requireNonNull(document.get(ID));
    }

    static long version(RawBsonDocument document) {
        return document.getNumber(VERSION).longValue();
    }

    static <T> List<T> toList(FindIterable<RawBsonDocument> query, Function<RawBsonDocument, T> decoder) {
        // With room to spare in the first batch, the server closes the cursor without a second round trip.
        return query.batchSize(Table.MAX_BATCH + 1).map(decoder::apply).into(new ArrayList<>());
    }

    <T> List<T> find(Collection<String> keys, Function<RawBsonDocument, T> decoder) {
        return toList(byKeys(keys), decoder);
    }

    /** Returns false if the key is taken. */
    boolean insert(Entry entry) {
        try {
            documents.insertOne(entry.document());
            return true;
        } catch (MongoWriteException e) {
            if (isDuplicateId(e.getError())) {
                return false;
            }
            throw e;
        }
    }

    /** Stores each entry unless its key has the same or a higher version. Returns the rejections by key. */
    Map<String, Exception> raise(List<Entry> entries) {
        Map<String, Exception> rejections = new HashMap<>();
        List<Entry> pending = new ArrayList<>(entries.size());
        for (Entry entry : entries) {
            if (entry.document().getByteBuffer().remaining() <= MAX_DOCUMENT_BYTES) {
                pending.add(entry);
            } else {
                rejections.put(entry.key(), new StoreException("The value is over MongoDB's limit of 16 MiB"));
            }
        }
        for (int round = 0; !pending.isEmpty(); round++) {
            if (round == MAX_ROUNDS) {
                throw new MongoException("other writers got in first " + MAX_ROUNDS + " times in a row");
            }
            Map<String, Long> stored = round == 0 && lastKeysWereNew ? Map.of() : versions(pending);
            pending = tryRaise(pending, stored, rejections);
            lastKeysWereNew = stored.isEmpty() && pending.isEmpty();
        }
        return rejections;
    }

    /** Returns the entries that lost a race. */
    private List<Entry> tryRaise(List<Entry> entries, Map<String, Long> stored, Map<String, Exception> rejections) {
        List<Entry> raced = new ArrayList<>();
        for (BulkWriteError error : bulk(entries, entry -> operation(entry, stored.get(entry.key())))) {
            Entry entry = entries.get(error.getIndex());
            if (isDuplicateId(error)) {
                raced.add(entry);
            } else {
                rejections.put(entry.key(), rejection(error));
            }
        }
        return raced;
    }

    private WriteModel<RawBsonDocument> operation(Entry entry, @Nullable Long storedVersion) {
        if (storedVersion == null) {
            return new InsertOneModel<>(entry.document());
        }
        // An older document may be deleted meanwhile, hence the upsert. An entry that is too old is still sent,
        // to wait until the document that beats it has met the write concern.
        var options = new ReplaceOptions().upsert(storedVersion < entry.version());
        return new ReplaceOneModel<>(below(entry.key(), entry.version()), entry.document(), options);
    }

    /** Deletes each key's document if its version is below the one given. Returns the rejections by key. */
    Map<String, Exception> deleteBelow(List<Mark> bounds) {
        Map<String, Exception> rejections = new HashMap<>();
        for (BulkWriteError error : bulk(bounds, bound -> new DeleteOneModel<>(below(bound.key(), bound.version())))) {
            rejections.put(bounds.get(error.getIndex()).key(), rejection(error));
        }
        return rejections;
    }

    private Map<String, Long> versions(List<Entry> entries) {
        List<String> keys = entries.stream().map(Entry::key).toList();
        Map<String, Long> versions = new HashMap<>();
        for (RawBsonDocument found : toList(byKeys(keys).projection(Projections.include(VERSION)), same -> same)) {
            versions.put(key(found), version(found));
        }
        return versions;
    }

    private FindIterable<RawBsonDocument> byKeys(Collection<String> keys) {
        BsonArray ids = new BsonArray(keys.stream().map(this::id).toList());
        return documents.find(new BsonDocument(ID, new BsonDocument("$in", ids)));
    }

    private BsonDocument below(String key, long version) {
        return new BsonDocument(ID, id(key)).append(VERSION, new BsonDocument("$lt", new BsonInt64(version)));
    }

    /** Runs one operation per item, and returns the errors of single operations. Any other failure is thrown. */
    private <T> List<BulkWriteError> bulk(List<T> items, Function<T, WriteModel<RawBsonDocument>> operation) {
        try {
            documents.bulkWrite(items.stream().map(operation).toList(), UNORDERED);
            return List.of();
        } catch (MongoBulkWriteException e) {
            boolean timedOut = e.getWriteErrors().stream()
                    .anyMatch(error -> error.getCategory() == ErrorCategory.EXECUTION_TIMEOUT);
            if (timedOut || e.getWriteConcernError() != null) {
                throw e;
            }
            return e.getWriteErrors();
        }
    }

    /** Only the message tells {@code _id} from a user's unique index. What follows "dup key" is the user's data. */
    private static boolean isDuplicateId(WriteError error) {
        return error.getCategory() == ErrorCategory.DUPLICATE_KEY
                && error.getMessage().split(" dup key", 2)[0].endsWith(" index: _id_");
    }

    private static Exception rejection(WriteError error) {
        return new MongoException(error.getCode(), error.getMessage());
    }
}
