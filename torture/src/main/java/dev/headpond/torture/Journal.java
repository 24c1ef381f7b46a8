package dev.headpond.torture;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.headpond.torture.Call.Op;
import dev.headpond.torture.Call.Outcome;
import dev.headpond.torture.Call.Structure;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileChannel.MapMode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * One node's calls, in a sparse memory-mapped file that survives SIGKILL. A call is written before it is made. Its state
 * byte is written last, so a kill at any moment leaves it absent, unfinished or complete.
 */
final class Journal {
    private static final int FILE_BYTES = 1 << 30;

    private static final int START = 0;
    private static final int END = 8;
    private static final int VALUE = 16;
    private static final int USER_NANOS = 24;
    private static final int KEY = 32;
    private static final int STRUCTURE = 34;
    private static final int OP = 35;
    private static final int ASYNC = 36;
    private static final int OUTCOME = 37;
    private static final int STATE = 38;
    private static final int ENTRY_BYTES = 40;

    private static final byte BEGUN = 1;
    private static final byte ENDED = 2;

    private final int node;
    private final ByteBuffer bytes;
    private int used;

    Journal(Path file, int node) {
        this.node = node;
        try (FileChannel channel = FileChannel.open(file, CREATE, READ, WRITE)) {
            bytes = channel.map(MapMode.READ_WRITE, 0, FILE_BYTES);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @SuppressWarnings("EnumOrdinal") // The same build writes and reads the file.
    synchronized Entry begin(Structure structure, int key, Op op, boolean async) {
        Entry entry = new Entry(used);
        bytes.putShort(used + KEY, (short) key)
                .put(used + STRUCTURE, (byte) structure.ordinal())
                .put(used + OP, (byte) op.ordinal())
                .put(used + ASYNC, (byte) (async ? 1 : 0))
                .putLong(used + START, System.nanoTime());
        entry.publish(BEGUN);
        used += ENTRY_BYTES;
        return entry;
    }

    /** Reads every call. One that never returned is unknown, and lasted until its node ended. */
    @SuppressWarnings("EnumOrdinal")
    List<Call> read(long nodeEnded) {
        List<Call> calls = new ArrayList<>();
        for (int at = 0; bytes.get(at + STATE) != 0; at += ENTRY_BYTES) {
            boolean ended = bytes.get(at + STATE) == ENDED;
            calls.add(new Call(
                    node,
                    Structure.values()[bytes.get(at + STRUCTURE)],
                    bytes.getShort(at + KEY),
                    Op.values()[bytes.get(at + OP)],
                    bytes.get(at + ASYNC) == 1,
                    bytes.getLong(at + START),
                    ended ? bytes.getLong(at + END) : nodeEnded,
                    ended ? Outcome.values()[bytes.get(at + OUTCOME)] : Outcome.UNKNOWN,
                    bytes.getLong(at + VALUE),
                    userNanos(at, nodeEnded)));
        }
        return calls;
    }

    private long userNanos(int at, long nodeEnded) {
        long spent = bytes.getLong(at + USER_NANOS);
        return spent < 0 ? spent + nodeEnded - bytes.getLong(at + START) : spent;
    }

    /** A call in progress. */
    final class Entry {
        private final int at;

        private Entry(int at) {
            this.at = at;
        }

        /** A value that no other call has. */
        long id() {
            return node * 100_000_000L + at / ENTRY_BYTES + 1;
        }

        void value(long value) {
            bytes.putLong(at + VALUE, value);
        }

        /** Runs the caller's own code. While it runs, the time spent in it is negative. */
        <T> T inUserCode(Supplier<T> code) {
            addUserNanos(bytes.getLong(at + START) - System.nanoTime());
            try {
                return code.get();
            } finally {
                addUserNanos(System.nanoTime() - bytes.getLong(at + START));
            }
        }

        @SuppressWarnings("EnumOrdinal")
        void end(Outcome outcome) {
            bytes.putLong(at + END, System.nanoTime()).put(at + OUTCOME, (byte) outcome.ordinal());
            publish(ENDED);
        }

        private void addUserNanos(long nanos) {
            bytes.putLong(at + USER_NANOS, bytes.getLong(at + USER_NANOS) + nanos);
        }

        private void publish(byte state) {
            VarHandle.releaseFence();
            bytes.put(at + STATE, state);
        }
    }
}
