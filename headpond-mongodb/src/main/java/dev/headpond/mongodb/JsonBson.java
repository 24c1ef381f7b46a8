package dev.headpond.mongodb;

import java.util.function.Predicate;
import org.bson.BSONException;
import org.bson.BsonReader;
import org.bson.BsonType;
import org.bson.BsonWriter;
import org.bson.types.Decimal128;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.io.NumberOutput;

/**
 * Copies values between JSON and BSON, token by token, so that no text is ever taken for Extended JSON.
 *
 * <p>A copy to BSON returns false, part-way, at anything that MongoDB would refuse or give back changed. JSON does not
 * say whether a number was a double or a decimal, so each takes the first BSON type that prints it back the same.
 */
final class JsonBson {
    /** MongoDB allows 100 levels, and the enclosing document takes one. */
    private static final int MAX_DEPTH = 99;

    private JsonBson() {}

    /** Copies the value at the parser's current token. */
    static boolean toBson(JsonParser json, BsonWriter bson) {
        if (json.streamReadContext().getNestingDepth() > MAX_DEPTH) {
            return false;
        }
        switch (json.currentToken()) {
            case START_OBJECT -> {
                bson.writeStartDocument();
                if (!fieldsToBson(json, bson, name -> true)) {
                    return false;
                }
                bson.writeEndDocument();
            }
            case START_ARRAY -> {
                bson.writeStartArray();
                while (json.nextToken() != JsonToken.END_ARRAY) {
                    if (!toBson(json, bson)) {
                        return false;
                    }
                }
                bson.writeEndArray();
            }
            case VALUE_STRING -> {
                String text = json.getString();
                bson.writeString(text);
                return isWellFormed(text);
            }
            case VALUE_NUMBER_INT -> {
                return integerToBson(json, bson);
            }
            case VALUE_NUMBER_FLOAT -> {
                return fractionToBson(json, bson);
            }
            case VALUE_TRUE, VALUE_FALSE -> bson.writeBoolean(json.getBooleanValue());
            default -> bson.writeNull();
        }
        return true;
    }

    /** Copies the fields of the object that the parser has just entered. Every name must be {@code allowed}. */
    static boolean fieldsToBson(JsonParser json, BsonWriter bson, Predicate<String> allowed) {
        for (String name = json.nextName(); name != null; name = json.nextName()) {
            if (!allowed.test(name) || name.startsWith("$") || name.indexOf(0) >= 0 || !isWellFormed(name)) {
                return false;
            }
            bson.writeName(name);
            json.nextToken();
            if (!toBson(json, bson)) {
                return false;
            }
        }
        return true;
    }

    private static boolean integerToBson(JsonParser json, BsonWriter bson) {
        boolean negativeZero = json.getStringLength() == 2 && json.getString().equals("-0");
        if (negativeZero || json.getNumberType() == JsonParser.NumberType.BIG_INTEGER) {
            return decimalToBson(json.getString(), bson);
        }
        if (json.getNumberType() == JsonParser.NumberType.INT) {
            bson.writeInt32(json.getIntValue());
        } else {
            bson.writeInt64(json.getLongValue());
        }
        return true;
    }

    private static boolean fractionToBson(JsonParser json, BsonWriter bson) {
        String text = json.getString();
        double value = json.getDoubleValue();
        if (!print(value).equals(text)) {
            return decimalToBson(text, bson);
        }
        bson.writeDouble(value);
        return true;
    }

    private static boolean decimalToBson(String text, BsonWriter bson) {
        try {
            Decimal128 value = Decimal128.parse(text);
            bson.writeDecimal128(value);
            return value.toString().equals(text);
        } catch (NumberFormatException tooLongOrTooLarge) {
            return false;
        }
    }

    /** Unlike {@link Double#toString}, this prints the same on every version of Java. */
    private static String print(double value) {
        return NumberOutput.toString(value, true);
    }

    /** BSON text is UTF-8, which has no form for half a surrogate pair. */
    private static boolean isWellFormed(String text) {
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (Character.isSurrogate(c) && (++i == text.length() || !Character.isSurrogatePair(c, text.charAt(i)))) {
                return false;
            }
        }
        return true;
    }

    /** Copies the value that the reader is at. */
    static void toJson(BsonReader bson, JsonGenerator json) {
        switch (bson.getCurrentBsonType()) {
            case DOCUMENT -> {
                bson.readStartDocument();
                fieldsToJson(bson, json, name -> true);
                bson.readEndDocument();
            }
            case ARRAY -> {
                bson.readStartArray();
                json.writeStartArray();
                while (bson.readBsonType() != BsonType.END_OF_DOCUMENT) {
                    toJson(bson, json);
                }
                json.writeEndArray();
                bson.readEndArray();
            }
            case STRING -> json.writeString(bson.readString());
            case INT32 -> json.writeNumber(bson.readInt32());
            case INT64 -> json.writeNumber(bson.readInt64());
            case DOUBLE -> json.writeNumber(print(bson.readDouble()));
            case DECIMAL128 -> json.writeNumber(bson.readDecimal128().toString());
            case BOOLEAN -> json.writeBoolean(bson.readBoolean());
            case NULL -> {
                bson.readNull();
                json.writeNull();
            }
            default -> throw new BSONException("JSON has no " + bson.getCurrentBsonType());
        }
    }

    /** Copies the {@code wanted} fields of the document that the reader has just entered, as an object. */
    static void fieldsToJson(BsonReader bson, JsonGenerator json, Predicate<String> wanted) {
        json.writeStartObject();
        while (bson.readBsonType() != BsonType.END_OF_DOCUMENT) {
            String name = bson.readName();
            if (wanted.test(name)) {
                json.writeName(name);
                toJson(bson, json);
            } else {
                bson.skipValue();
            }
        }
        json.writeEndObject();
    }
}
