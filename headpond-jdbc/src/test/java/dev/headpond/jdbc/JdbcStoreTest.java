package dev.headpond.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.headpond.BackingStore;
import dev.headpond.StoreException;
import dev.headpond.store.Mark;
import dev.headpond.store.Table;
import dev.headpond.store.TableSpec.KeyType;
import dev.headpond.testkit.BackingStoreContract;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JdbcStoreTest extends BackingStoreContract {
    @AutoClose
    final HikariDataSource pool = new HikariDataSource();

    JdbcStoreTest() {
        pool.setJdbcUrl("jdbc:h2:mem:" + name());
    }

    @Override
    protected BackingStore store() {
        return JdbcStore.of(pool);
    }

    @Override
    protected void forbidThirteen(String table) throws SQLException {
        execute("ALTER TABLE \"" + table + "\" ADD CHECK (\"json\" <> '{\"n\":13}')");
    }

    @Test
    void aUsersUniqueIndexRejectsARow() throws SQLException {
        Table table = open(KeyType.TEXT);
        execute("CREATE UNIQUE INDEX ON \"" + name() + "\" (\"json\")");
        table.write(List.of(row("a", 1, "1")));

        assertThat(table.write(List.of(row("b", 1, "1"), row("c", 1, "2")))).containsOnlyKeys("b");
        assertThat(read(table, List.of("b", "c"))).containsExactly("c@1=2");
    }

    @Test
    void aForeignKeyHoldsBackOnlyItsOwnRow() throws SQLException {
        Table table = open(KeyType.INTEGER);
        table.write(List.of(row("1", 1, "1"), row("2", 1, "1")));
        execute("CREATE TABLE orders (buyer BIGINT REFERENCES \"" + name() + "\"); INSERT INTO orders VALUES (1)");

        assertThat(table.deleteOlder(List.of(new Mark("1", 2), new Mark("2", 2))))
                .containsOnlyKeys("1");
        assertThat(read(table, List.of("1", "2"))).containsExactly("1@1=1");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "id BIGINT PRIMARY KEY, name VARCHAR",
                "\"id\" VARCHAR, \"version\" BIGINT, \"json\" VARCHAR",
                "\"id\" VARCHAR_IGNORECASE PRIMARY KEY, \"version\" BIGINT, \"json\" VARCHAR"
            })
    void aTableOfAnotherShapeIsRefused(String columns) throws SQLException {
        execute("CREATE TABLE \"" + name() + "\" (" + columns + ")");

        assertThatThrownBy(() -> open(KeyType.TEXT))
                .isInstanceOf(StoreException.class)
                .hasMessageContainingAll(name(), "needs the columns");
    }

    @ParameterizedTest
    @ValueSource(strings = {";COLLATION=ENGLISH STRENGTH PRIMARY", ";MODE=Oracle"})
    void aDatabaseThatWouldConfuseKeysIsRefused(String setting) {
        pool.setJdbcUrl(pool.getJdbcUrl() + setting);

        assertThatThrownBy(() -> open(KeyType.TEXT))
                .isInstanceOf(StoreException.class)
                .hasMessageContaining("cannot keep all keys apart");
    }

    @Test
    void aFailureOfTheDatabaseIsNotBlamedOnARow() throws SQLException {
        Table table = open(KeyType.TEXT);
        execute("DROP TABLE \"" + name() + "\"");

        assertThatThrownBy(() -> table.write(List.of(row("a", 1, "1"))))
                .isInstanceOf(StoreException.class)
                .hasMessageContaining(name());
    }

    private void execute(String sql) throws SQLException {
        try (Connection connection = pool.getConnection();
                Statement statement = connection.createStatement()) {
            statement.execute(sql + "; COMMIT");
        }
    }
}
