/** What a database must provide to hold a durable structure. Only authors of stores need this package. */
@NullMarked
package dev.headpond.store;

import org.jspecify.annotations.NullMarked;
