package dev.headpond.torture;

/**
 * One call, as its caller saw it.
 *
 * @param node the process that made it; a restarted node has a new number
 * @param value what was put, read or counted up to; {@link #NONE} if absent or not known
 * @param userNanos the time spent in the caller's own loader or change, which no deadline covers
 */
record Call(
        int node,
        Structure structure,
        int key,
        Op op,
        boolean async,
        long start,
        long end,
        Outcome outcome,
        long value,
        long userNanos) {
    static final long NONE = 0;

    enum Structure {
        CACHE,
        WRITE_BEHIND,
        WRITE_THROUGH
    }

    enum Op {
        GET,
        PUT,
        REMOVE,
        /** A map's {@code update}, or a cached row's change inside {@code invalidateAround}. */
        INCREMENT,
        /** A look into the database, which must hold every write acknowledged before its start. */
        AUDIT
    }

    enum Outcome {
        OK,
        /** It failed, and promised that nothing was changed. */
        REFUSED,
        /** It may have changed something, or never returned. */
        UNKNOWN,
        /** It threw what the API does not allow. */
        CRASHED
    }

    boolean isWrite() {
        return op != Op.GET && op != Op.AUDIT;
    }

    boolean isOk() {
        return outcome == Outcome.OK;
    }

    boolean mayHaveWritten() {
        return isWrite() && outcome != Outcome.REFUSED;
    }
}
