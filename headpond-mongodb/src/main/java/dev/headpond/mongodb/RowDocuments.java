package dev.headpond.mongodb;

import static dev.headpond.mongodb.VersionedCollection.ID;
import static dev.headpond.mongodb.VersionedCollection.VERSION;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.headpond.store.Row;
import java.io.ByteArrayOutputStream;
import java.util.Set;
import org.bson.BSONException;
import org.bson.BsonBinaryReader;
import org.bson.BsonBinaryWriter;
import org.bson.BsonString;
import org.bson.BsonType;
import org.bson.BsonValue;
import org.bson.BsonWriter;
import org.bson.RawBsonDocument;
import org.bson.io.BasicOutputBuffer;
import org.bson.io.ByteBufferBsonInput;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.json.JsonFactory;

/** Turns a row into a document and back. A row takes the first {@link Shape} that holds its value exactly. */
final class RowDocuments {
    private static final String VALUE = "_value";
    private static final String JSON = "_json";
    private static final Set<String> RESERVED = Set.of(ID, VERSION, VALUE, JSON);
    private static final JsonFactory FACTORY = new JsonFactory();

    private enum Shape {
        /** An object's fields, beside {@code _id} and {@code _version}. */
        FIELDS,
        /** Any value under {@code _value}, where queries can still reach it. */
        WRAPPED,
        /** The JSON text under {@code _json}. */
        TEXT
    }

    private RowDocuments() {}

    static RawBsonDocument encode(BsonValue id, Row row) {
        for (Shape shape : Shape.values()) {
            RawBsonDocument document = encode(id, row, shape);
            if (document != null) {
                return document;
            }
        }
        throw new AssertionError("Text holds any value");
    }

    private static @Nullable RawBsonDocument encode(BsonValue id, Row row, Shape shape) {
        var buffer = new BasicOutputBuffer(row.json().length + 128);
        try (var bson = new BsonBinaryWriter(buffer)) {
            bson.writeStartDocument();
            if (id.isString()) {
                bson.writeString(ID, id.asString().getValue());
            } else {
                bson.writeInt64(ID, id.asInt64().getValue());
            }
            bson.writeInt64(VERSION, row.version());
            if (!writeValue(row.json(), shape, bson)) {
                return null;
            }
            bson.writeEndDocument();
            return new RawBsonDocument(buffer.getInternalBuffer(), 0, buffer.getSize());
        }
    }

    private static boolean writeValue(byte[] value, Shape shape, BsonWriter bson) {
        if (shape == Shape.TEXT) {
            bson.writeString(JSON, new String(value, UTF_8));
            return true;
        }
        try (JsonParser json = FACTORY.createParser(ObjectReadContext.empty(), value)) {
            JsonToken first = json.nextToken();
            if (shape == Shape.WRAPPED) {
                bson.writeName(VALUE);
                return JsonBson.toBson(json, bson);
            }
            return first == JsonToken.START_OBJECT && JsonBson.fieldsToBson(json, bson, RowDocuments::fitsTopLevel);
        } catch (JacksonException beyondTheParsersLimits) {
            return false;
        }
    }

    private static boolean fitsTopLevel(String name) {
        return !RESERVED.contains(name) && name.indexOf('.') < 0;
    }

    static Row decode(RawBsonDocument document) {
        String key = VersionedCollection.key(document);
        try {
            return new Row(key, VersionedCollection.version(document), readValue(document));
        } catch (BSONException e) {
            throw new BSONException("the document of key '%s' is unreadable: %s".formatted(key, e.getMessage()), e);
        }
    }

    private static byte[] readValue(RawBsonDocument document) {
        if (document.get(JSON) instanceof BsonString text) {
            return text.getValue().getBytes(UTF_8);
        }
        var value = new ByteArrayOutputStream(document.getByteBuffer().remaining());
        try (var bson = new BsonBinaryReader(new ByteBufferBsonInput(document.getByteBuffer()));
                JsonGenerator json = FACTORY.createGenerator(ObjectWriteContext.empty(), value)) {
            boolean wrapped = document.containsKey(VALUE);
            bson.readStartDocument();
            if (wrapped) {
                while (bson.readBsonType() != BsonType.END_OF_DOCUMENT
                        && !bson.readName().equals(VALUE)) {
                    bson.skipValue();
                }
                JsonBson.toJson(bson, json);
            } else {
                JsonBson.fieldsToJson(bson, json, name -> !RESERVED.contains(name));
            }
        }
        return value.toByteArray();
    }
}
