package dev.headpond.internal.read;

import dev.headpond.internal.link.Moment;
import dev.headpond.internal.link.RedisKey;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What differs between the structures that share the read path. */
public interface Source {

    enum Grant {
        GRANTED,
        /** The key has changed, or may have: read it again. */
        READ_AGAIN,
        /** Redis is full, but the database has the answer. */
        REFUSED
    }

    /**
     * An entry to fill Redis with.
     *
     * @param millis its time to live
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Fill(byte[] stored, long millis) {}

    /** Returns where a key's entry lives, or refuses the key. */
    RedisKey locate(byte[] text);

    /** Returns where the JSON starts in an entry. */
    int jsonAt();

    /** Returns whether the database is the master, so that an unreadable entry is no more than a miss. */
    boolean isCache();

    boolean loadsWithoutRedis();

    /** Returns whether Redis may hold something for the key that this node knows to be stale. */
    default boolean distrusts(RedisKey key) {
        return false;
    }

    /** Returns the generation, normally without I/O. */
    CompletableFuture<Generation> generation(long deadline);

    /** Returns how many milliseconds an entry that was read at the given moment has left. */
    long millisLeft(byte[] stored, Moment at);

    /** Puts a lease on the key, if it still holds what was seen. */
    CompletableFuture<Grant> lease(Key<?> key, byte @Nullable [] seen, byte[] lease, long deadline);

    /** Lays out what was loaded, for the timeline of the moment. */
    Fill fill(Loaded loaded, Generation generation, Moment at);
}
