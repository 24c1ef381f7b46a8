package dev.headpond.internal;

/** Something that a node must wind down before it lets go of Redis. */
public interface Structure {

    /** Finishes what is owed by the deadline, and throws if data is left at risk. */
    void close(long deadline);
}
