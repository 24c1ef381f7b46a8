/** Measures Headpond beside its peers. Start at {@code Rows} for what is measured, and {@code Match} for how. */
@NullMarked
package dev.headpond.bench;

import org.jspecify.annotations.NullMarked;
