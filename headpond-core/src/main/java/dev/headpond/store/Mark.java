package dev.headpond.store;

/** A version that Headpond keeps under a key in a table's side table, out of sight of the user's own queries. */
public record Mark(String key, long version) {

    /** Each kind has keys of its own. They are text, whatever the table's key type. */
    public enum Kind {
        /** The key was removed at this version. */
        REMOVAL,
        /** A fact about the table as a whole. */
        TABLE
    }
}
