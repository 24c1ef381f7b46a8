/** The way to Redis: one link per master, with its combiner, tracking and heartbeat. Knows no structure. */
@NullMarked
package dev.headpond.internal.link;

import org.jspecify.annotations.NullMarked;
