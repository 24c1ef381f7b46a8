package dev.headpond.jdbc;

import java.util.List;

/** The shape of a table: a primary key, a version, and one column of text. Names are not quoted. */
record Layout(String table, Column id, Column version, Column text) {

    enum ColumnType {
        INTEGER,
        /** Short text that is compared exactly. */
        KEY,
        JSON
    }

    record Column(String name, ColumnType type) {}

    Layout(String table, ColumnType idType, Column text) {
        this(table, new Column("id", idType), new Column("version", ColumnType.INTEGER), text);
    }

    List<Column> columns() {
        return List.of(id, version, text);
    }
}
