/** The tiered cache: generations and fences on top of the read path. */
@NullMarked
package dev.headpond.internal.cache;

import org.jspecify.annotations.NullMarked;
