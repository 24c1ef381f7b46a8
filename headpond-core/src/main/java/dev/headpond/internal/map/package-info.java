/** The durable map: versioned writes, the backlog, adoption and recovery on top of the read path. */
@NullMarked
package dev.headpond.internal.map;

import org.jspecify.annotations.NullMarked;
