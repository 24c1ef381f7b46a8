/** The {@code headpond} command. */
@NullMarked
package dev.headpond.cli;

import org.jspecify.annotations.NullMarked;
