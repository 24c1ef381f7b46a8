/** The work of each row, and the checks of its results, written once for all contenders. */
@NullMarked
package dev.headpond.bench.work;

import org.jspecify.annotations.NullMarked;
