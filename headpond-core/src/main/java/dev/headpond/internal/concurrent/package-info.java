/** Threads, deadlines and limits. Knows nothing of Redis. */
@NullMarked
package dev.headpond.internal.concurrent;

import org.jspecify.annotations.NullMarked;
