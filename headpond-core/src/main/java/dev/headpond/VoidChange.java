package dev.headpond;

/** A change to the database, without a result. */
@FunctionalInterface
public interface VoidChange<E extends Exception> {

    void run() throws E;
}
