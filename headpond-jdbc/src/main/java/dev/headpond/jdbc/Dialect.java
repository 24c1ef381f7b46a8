package dev.headpond.jdbc;

import dev.headpond.StoreException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;

/** All that differs between databases. */
interface Dialect {

    static Dialect of(Connection connection) throws SQLException {
        String product = connection.getMetaData().getDatabaseProductName();
        if (!product.equals("H2")) {
            throw new StoreException("JdbcStore supports only H2, and this database is " + product);
        }
        return new H2Dialect();
    }

    /** Returns the name as an identifier, whatever it holds. */
    String quote(String name);

    /** Returns the type as {@code CREATE TABLE} spells it. */
    String declare(Layout.ColumnType type);

    /** Returns the type's name as the driver reports it for an existing column. */
    String reportedName(Layout.ColumnType type);

    /** Throws {@link StoreException} if the database is set up so that it would confuse or change keys. */
    void checkSettings(Connection connection) throws SQLException;

    /**
     * Returns the statement that must follow a commit for it to survive a crash, if a commit is not enough. Throws
     * {@link StoreException} if this user may not run it.
     */
    Optional<String> statementAfterCommit(Connection connection) throws SQLException;

    /** Returns a statement that takes id, version and text, and stores them unless the row is as new or newer. */
    String guardedUpsert(Layout layout);

    /** Whether the transaction failed only because another one was in its way. */
    boolean isConflict(SQLException e);

    boolean isDuplicateKey(SQLException e);
}
