/** The engine. Nothing here or below is API. */
@NullMarked
package dev.headpond.internal;

import org.jspecify.annotations.NullMarked;
