/** A small shop on two nodes, put through faults and then audited. Start at {@code Demo}. */
@NullMarked
package dev.headpond.cli.demo;

import org.jspecify.annotations.NullMarked;
