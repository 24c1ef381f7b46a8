package dev.headpond.bench.harness;

/** One contender, set up for one row. It is ready to be timed once it is constructed. */
public interface Workload extends AutoCloseable {
    /**
     * Makes one call and checks its result.
     *
     * @param caller the thread's number, from 0
     * @param turn how many calls this caller has made before, over all rounds
     */
    void call(int caller, long turn);

    /** Waits for the background work that the calls have left. */
    default void drain() {}

    /** Throws unless all the operations so far, in all rounds, had their effect. Is neither timed nor costed. */
    void verify(long operations);

    @Override
    void close();
}
