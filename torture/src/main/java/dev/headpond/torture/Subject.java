package dev.headpond.torture;

import dev.headpond.torture.Call.Op;
import dev.headpond.torture.Call.Structure;
import java.util.concurrent.CompletableFuture;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** A structure under torture. To bring a new one into the workload, implement this and list it in {@link Node}. */
interface Subject {
    /** The workload's keys are below this. */
    int KEYS = 512;

    Structure structure();

    Op chooseWrite(int key, RandomGenerator random);

    /** Makes a blocking call, and notes its value in the entry. */
    void call(Op op, long key, Journal.Entry entry);

    CompletableFuture<?> callAsync(Op op, long key, Journal.Entry entry);

    /** Writes and reads a key that is not the workload's, to see whether that works. */
    CompletableFuture<?> probe(long key);

    /** Returns once every acknowledged write is in the database. */
    void flush();

    static void note(Journal.Entry entry, @Nullable Long value) {
        entry.value(value == null ? Call.NONE : value);
    }
}
