package dev.headpond.jdbc;

import static java.util.stream.Collectors.joining;

import dev.headpond.StoreException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** Creates tables, and refuses existing ones of another shape. Columns that the user has added are left alone. */
record Schema(Connection connection, Dialect dialect) {

    void ensureTable(Layout layout) throws SQLException {
        String columns = layout.columns().stream()
                .map(column -> dialect.quote(column.name()) + " " + dialect.declare(column.type()) + " NOT NULL")
                .collect(joining(", "));
        execute("CREATE TABLE IF NOT EXISTS %s (%s, PRIMARY KEY (%s))"
                .formatted(
                        dialect.quote(layout.table()),
                        columns,
                        dialect.quote(layout.id().name())));

        List<String> needed = layout.columns().stream()
                .map(column -> describe(column.name(), dialect.reportedName(column.type())))
                .toList();
        List<String> found = columnsOf(layout.table());
        List<String> primaryKey = primaryKeyOf(layout.table());
        if (!found.containsAll(needed) || !primaryKey.equals(List.of(layout.id().name()))) {
            throw new StoreException(
                    ("Table '%s' cannot be used: it needs the columns %s with the first as primary key,"
                                    + " but has %s with primary key %s. Give the structure another name.")
                            .formatted(layout.table(), needed, found, primaryKey));
        }
    }

    /** Indexes the table by its text and then its version. */
    void ensureIndex(Layout layout) throws SQLException {
        execute("CREATE INDEX IF NOT EXISTS %s ON %s (%s, %s)"
                .formatted(
                        dialect.quote(layout.table() + "_by_version"),
                        dialect.quote(layout.table()),
                        dialect.quote(layout.text().name()),
                        dialect.quote(layout.version().name())));
    }

    private List<String> columnsOf(String table) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet none = statement.executeQuery("SELECT * FROM " + dialect.quote(table) + " WHERE 1 = 0")) {
            ResultSetMetaData shape = none.getMetaData();
            List<String> columns = new ArrayList<>();
            for (int i = 1; i <= shape.getColumnCount(); i++) {
                columns.add(describe(shape.getColumnName(i), shape.getColumnTypeName(i)));
            }
            return columns;
        }
    }

    private List<String> primaryKeyOf(String table) throws SQLException {
        try (ResultSet key =
                connection.getMetaData().getPrimaryKeys(connection.getCatalog(), connection.getSchema(), table)) {
            List<String> columns = new ArrayList<>();
            while (key.next()) {
                columns.add(key.getString("COLUMN_NAME"));
            }
            return columns;
        }
    }

    private String describe(String column, String type) {
        return dialect.quote(column) + " " + type;
    }

    private void execute(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }
}
