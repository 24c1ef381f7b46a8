/** The public API. Start at {@code Headpond}. */
@NullMarked
package dev.headpond;

import org.jspecify.annotations.NullMarked;
