/** The read path that every structure shares: L1, Redis, lease, load. */
@NullMarked
package dev.headpond.internal.read;

import org.jspecify.annotations.NullMarked;
