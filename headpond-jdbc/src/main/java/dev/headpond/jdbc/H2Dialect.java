package dev.headpond.jdbc;

import dev.headpond.StoreException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Optional;

final class H2Dialect implements Dialect {
    private static final int DUPLICATE_KEY = 23505;
    private static final int DEADLOCK = 40001;
    private static final int CONCURRENT_UPDATE = 90131;

    @Override
    public String quote(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    @Override
    public String declare(Layout.ColumnType type) {
        return switch (type) {
            case INTEGER -> "BIGINT";
            case KEY -> "VARCHAR_CASESENSITIVE"; // IGNORECASE=TRUE would change a plain VARCHAR.
            case JSON -> "VARCHAR_CASESENSITIVE"; // H2's own JSON type rewrites numbers.
        };
    }

    @Override
    public String reportedName(Layout.ColumnType type) {
        return type == Layout.ColumnType.INTEGER ? "BIGINT" : "CHARACTER VARYING";
    }

    @Override
    public void checkSettings(Connection connection) throws SQLException {
        String query = """
                SELECT CAST('' AS VARCHAR) IS NULL OR EXISTS (
                  SELECT 1 FROM INFORMATION_SCHEMA.SETTINGS WHERE SETTING_NAME = 'COLLATION' AND SETTING_VALUE <> 'OFF')
                """;
        if (isTrue(connection, query)) {
            throw new StoreException("This H2 database cannot keep all keys apart: it has a COLLATION,"
                    + " or a MODE in which empty text is NULL. Use one without.");
        }
    }

    /** By default H2 reports a commit half a second before it writes it to its file. */
    @Override
    public Optional<String> statementAfterCommit(Connection connection) throws SQLException {
        String query = """
                SELECT DATABASE_PATH() IS NOT NULL AND NOT EXISTS (
                  SELECT 1 FROM INFORMATION_SCHEMA.SETTINGS WHERE SETTING_NAME = 'WRITE_DELAY' AND SETTING_VALUE = '0')
                """;
        if (!isTrue(connection, query)) {
            return Optional.empty();
        }
        if (!isTrue(connection, "SELECT IS_ADMIN FROM INFORMATION_SCHEMA.USERS WHERE USER_NAME = CURRENT_USER")) {
            throw new StoreException("This H2 database delays its writes, so a crash would lose commits. Open it with"
                    + " ;WRITE_DELAY=0, or connect as an admin, who may run CHECKPOINT.");
        }
        return Optional.of("CHECKPOINT");
    }

    private static boolean isTrue(Connection connection, String query) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet answer = statement.executeQuery(query)) {
            return answer.next() && answer.getBoolean(1);
        }
    }

    @Override
    public String guardedUpsert(Layout layout) {
        return """
                MERGE INTO %1$s t USING (VALUES (CAST(? AS %5$s), CAST(? AS BIGINT), CAST(? AS %6$s))) s (k, v, x)
                ON t.%2$s = s.k
                WHEN MATCHED AND t.%3$s < s.v THEN UPDATE SET %3$s = s.v, %4$s = s.x
                WHEN NOT MATCHED THEN INSERT (%2$s, %3$s, %4$s) VALUES (s.k, s.v, s.x)
                """.formatted(
                        quote(layout.table()),
                        quote(layout.id().name()),
                        quote(layout.version().name()),
                        quote(layout.text().name()),
                        declare(layout.id().type()),
                        declare(layout.text().type()));
    }

    @Override
    public boolean isConflict(SQLException e) {
        return e.getErrorCode() == DEADLOCK || e.getErrorCode() == CONCURRENT_UPDATE;
    }

    @Override
    public boolean isDuplicateKey(SQLException e) {
        return e.getErrorCode() == DUPLICATE_KEY;
    }
}
