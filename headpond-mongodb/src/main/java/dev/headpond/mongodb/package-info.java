/** Keeps durable structures in MongoDB. Start at {@link dev.headpond.mongodb.MongoStore}. */
@NullMarked
package dev.headpond.mongodb;

import org.jspecify.annotations.NullMarked;
