package dev.headpond.jdbc;

import dev.headpond.store.Mark;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A table in which a row is only ever replaced by one of a higher version.
 *
 * <p>A batch is one transaction, in key order so that two of them do not deadlock. If a row makes it fail, each half
 * is tried on its own, down to that row. A duplicate key may be a lost race to insert or the user's unique index: only
 * the second still fails when the row is tried again.
 */
final class VersionedTable {

    record Entry(String key, long version, String text) {}

    /** The parameters of one row's statement. */
    private record Change(String key, List<Object> parameters) {}

    private final Transactions transactions;
    private final Dialect dialect;
    private final boolean integerKeys;
    private final String selectIn;
    private final String selectRange;
    private final String insert;
    private final String upsert;
    private final String deleteBelow;

    VersionedTable(Transactions transactions, Dialect dialect, Layout layout) {
        this.transactions = transactions;
        this.dialect = dialect;
        this.integerKeys = layout.id().type() == Layout.ColumnType.INTEGER;
        String table = dialect.quote(layout.table());
        String id = dialect.quote(layout.id().name());
        String version = dialect.quote(layout.version().name());
        String text = dialect.quote(layout.text().name());
        String select = "SELECT %s, %s, %s FROM %s".formatted(id, version, text, table);
        this.selectIn = "%s WHERE %s IN ".formatted(select, id);
        this.selectRange = "%1$s WHERE %2$s = ? AND %3$s >= ? AND %3$s < ? ORDER BY %2$s, %3$s LIMIT ?"
                .formatted(select, text, version);
        this.insert = "INSERT INTO %s (%s, %s, %s) VALUES (?, ?, ?)".formatted(table, id, version, text);
        this.upsert = dialect.guardedUpsert(layout);
        this.deleteBelow = "DELETE FROM %s WHERE %s = ? AND %s < ?".formatted(table, id, version);
    }

    List<Entry> find(Collection<String> keys) throws SQLException {
        String placeholders = String.join(",", Collections.nCopies(keys.size(), "?"));
        return query(
                selectIn + "(" + placeholders + ")", keys.stream().map(this::id).toList());
    }

    /** Returns the first entries with this text and {@code from <= version < to}, by rising version. */
    List<Entry> scan(String text, long from, long to, int limit) throws SQLException {
        return query(selectRange, List.of(text, from, to, limit));
    }

    /** Returns false if the key is taken. */
    boolean insert(Entry entry) throws SQLException {
        try {
            transactions.durably(
                    dialect::isConflict, connection -> execute(connection, insert, List.of(change(entry))));
            return true;
        } catch (SQLException e) {
            if (dialect.isDuplicateKey(e)) {
                return false;
            }
            throw e;
        }
    }

    /** Stores each entry unless its key has the same or a higher version. Returns the rejections by key. */
    Map<String, Exception> raise(List<Entry> entries) throws SQLException {
        return apply(upsert, entries.stream().map(this::change).toList());
    }

    /** Deletes each key's row if its version is below the one given. Returns the rejections by key. */
    Map<String, Exception> deleteBelow(List<Mark> bounds) throws SQLException {
        return apply(
                deleteBelow,
                bounds.stream()
                        .map(bound -> new Change(bound.key(), List.of(id(bound.key()), bound.version())))
                        .toList());
    }

    private Map<String, Exception> apply(String sql, List<Change> changes) throws SQLException {
        Map<String, Exception> rejections = new HashMap<>();
        apply(sql, changes.stream().sorted(Comparator.comparing(Change::key)).toList(), rejections);
        return rejections;
    }

    private void apply(String sql, List<Change> changes, Map<String, Exception> rejections) throws SQLException {
        boolean alone = changes.size() == 1;
        try {
            transactions.durably(
                    e -> dialect.isConflict(e) || (alone && dialect.isDuplicateKey(e)),
                    connection -> execute(connection, sql, changes));
        } catch (SQLException e) {
            if (!blamesARow(e)) {
                throw e;
            }
            if (alone) {
                rejections.put(changes.get(0).key(), e);
                return;
            }
            int half = changes.size() / 2;
            apply(sql, changes.subList(0, half), rejections);
            apply(sql, changes.subList(half, changes.size()), rejections);
        }
    }

    /** The standard's classes 22 and 23 are bad data and broken constraints. */
    private static boolean blamesARow(SQLException e) {
        String state = e.getSQLState();
        return state != null && (state.startsWith("22") || state.startsWith("23"));
    }

    private static int[] execute(Connection connection, String sql, List<Change> changes) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (Change change : changes) {
                bind(statement, change.parameters());
                statement.addBatch();
            }
            return statement.executeBatch();
        }
    }

    private List<Entry> query(String sql, List<Object> parameters) throws SQLException {
        return transactions.retrying(dialect::isConflict, connection -> {
            try (PreparedStatement statement = connection.prepareStatement(sql)) {
                bind(statement, parameters);
                try (ResultSet rows = statement.executeQuery()) {
                    List<Entry> entries = new ArrayList<>();
                    while (rows.next()) {
                        entries.add(new Entry(rows.getString(1), rows.getLong(2), rows.getString(3)));
                    }
                    return entries;
                }
            }
        });
    }

    private static void bind(PreparedStatement statement, List<Object> parameters) throws SQLException {
        for (int i = 0; i < parameters.size(); i++) {
            statement.setObject(i + 1, parameters.get(i));
        }
    }

    private Change change(Entry entry) {
        return new Change(entry.key(), List.of(id(entry.key()), entry.version(), entry.text()));
    }

    private Object id(String key) {
        return integerKeys ? Long.valueOf(key) : key;
    }
}
