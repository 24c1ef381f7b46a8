/** Keeps durable structures in a SQL database. Start at {@link dev.headpond.jdbc.JdbcStore}. */
@NullMarked
package dev.headpond.jdbc;

import org.jspecify.annotations.NullMarked;
