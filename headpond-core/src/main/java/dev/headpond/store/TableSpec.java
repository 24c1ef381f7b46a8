package dev.headpond.store;

/**
 * Describes the table that a structure needs.
 *
 * @param name the structure's name, as the user gave it
 */
public record TableSpec(String name, KeyType keyType) {

    /** The most UTF-8 bytes in a key. */
    public static final int MAX_KEY_BYTES = 512;

    /** Keys always reach a table as text. This says what the text holds, so that the database can use a natural type. */
    public enum KeyType {
        /** A signed 64-bit integer in decimal. */
        INTEGER,
        /** Any well-formed text without U+0000, possibly empty. Case, accents and trailing spaces all matter. */
        TEXT
    }
}
