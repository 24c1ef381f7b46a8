/** Each library behind the same small interfaces, with its settings. */
@NullMarked
package dev.headpond.bench.clients;

import org.jspecify.annotations.NullMarked;
