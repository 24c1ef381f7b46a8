package dev.headpond;

import org.jspecify.annotations.Nullable;

/** A change to the database, with a result. */
@FunctionalInterface
public interface Change<T extends @Nullable Object, E extends Exception> {

    T run() throws E;
}
