package dev.headpond.torture;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.function.Function.identity;
import static java.util.stream.Collectors.toMap;

import dev.headpond.BackingStore;
import dev.headpond.store.Mark;
import dev.headpond.store.Row;
import dev.headpond.store.Table;
import dev.headpond.store.TableSpec;
import dev.headpond.torture.Call.Op;
import dev.headpond.torture.Call.Outcome;
import dev.headpond.torture.Call.Structure;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Reads the maps' rows straight from the database. It does so after every fault, as later writes would hide a loss. */
final class Auditor {
    private static final List<String> KEYS =
            IntStream.range(0, Subject.KEYS).mapToObj(Integer::toString).toList();

    private final BackingStore store;
    private final List<Call> audits = new ArrayList<>();

    Auditor(BackingStore store) {
        this.store = store;
    }

    /** Write-through has to be in the database already, and write-behind after the flush. */
    void audit(Runnable flush) {
        long start = System.nanoTime();
        read(Structure.WRITE_THROUGH, start);
        flush.run();
        read(Structure.WRITE_BEHIND, start);
    }

    List<Call> audits() {
        return audits;
    }

    private void read(Structure structure, long start) {
        Table table = store.open(new TableSpec(Node.nameOf(structure), TableSpec.KeyType.INTEGER));
        // A late write may put back a removed row for a moment, and its removal mark then outranks it. Marks are read
        // first, so that a row counts as removed only if it already was when it was read.
        List<Mark> removals = table.readMarks(Mark.Kind.REMOVAL, KEYS);
        Map<String, Row> rows = table.read(KEYS).stream().collect(toMap(Row::key, identity()));
        for (Mark removal : removals) {
            rows.computeIfPresent(removal.key(), (key, row) -> row.version() < removal.version() ? null : row);
        }
        long end = System.nanoTime();
        for (String key : KEYS) {
            Row row = rows.get(key);
            long value = row == null ? Call.NONE : Long.parseLong(new String(row.json(), UTF_8));
            audits.add(
                    new Call(0, structure, Integer.parseInt(key), Op.AUDIT, false, start, end, Outcome.OK, value, 0));
        }
    }
}
