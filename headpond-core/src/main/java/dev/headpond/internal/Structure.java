package dev.headpond.internal;

/** Something that a node must wind down before it lets go of Redis. */
public interface Structure {

    /** Refuses new calls, and sets about what is owed. All of a node's structures do so before any is waited for. */
    void beginClosing();

    /** Finishes what is owed by the deadline, and throws if data is left at risk. */
    void close(long deadline);
}
