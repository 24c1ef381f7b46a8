/** Keys and values as bytes. */
@NullMarked
package dev.headpond.internal.codec;

import org.jspecify.annotations.NullMarked;
