package dev.headpond.torture;

import java.util.List;

/**
 * A call that broke a guarantee, or would have but for one of the design's limits.
 *
 * @param evidence the writes that show it
 */
record Finding(Kind kind, Call call, List<Call> evidence) {
    enum Kind {
        STALE_READ("G1: a read missed a write that it had to see"),
        LOST_WRITE("G4: an acknowledged write is missing from the database, or from a later update"),
        DOUBLE_APPLY("G5: a counter is higher than its acknowledged and unknown updates allow"),
        PHANTOM("G5: a value appeared that was refused, or that nobody had written"),
        MISSED_DEADLINE("G7: a call outlasted its deadline"),
        UNEXPECTED_EXCEPTION("a call threw what the API does not allow; see its node's log"),
        STALE_UNTIL_FENCED("reads that were stale while a deposed master still accepted writes"),
        SPLIT_UPDATE("calls that missed an update made on the other side of a split");

        final String meaning;

        Kind(String meaning) {
            this.meaning = meaning;
        }

        boolean isExcused() {
            return this == STALE_UNTIL_FENCED || this == SPLIT_UPDATE;
        }
    }

    Finding(Kind kind, Call call, Call... evidence) {
        this(kind, call, List.of(evidence));
    }
}
