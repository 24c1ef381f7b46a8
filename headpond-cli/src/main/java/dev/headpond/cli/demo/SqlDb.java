package dev.headpond.cli.demo;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.pool.HikariPool.PoolInitializationException;
import dev.headpond.BackingStore;
import dev.headpond.jdbc.JdbcStore;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

final class SqlDb implements Database {
    private static final int CONNECT_MILLIS = 5_000;
    private static final int READ_MILLIS = 30_000;

    private final HikariDataSource pool;

    SqlDb(String url) {
        var config = new HikariConfig();
        config.setJdbcUrl(url);
        config.setConnectionTimeout(CONNECT_MILLIS);
        config.setMinimumIdle(1);
        if (!H2Host.sets(url, "NETWORK_TIMEOUT")) {
            config.addDataSourceProperty("NETWORK_TIMEOUT", Integer.toString(READ_MILLIS));
        }
        try {
            pool = new HikariDataSource(config);
        } catch (PoolInitializationException e) {
            throw new DemoException("Cannot connect to the H2 database of --store", e);
        }
    }

    @Override
    public String product() {
        return "H2";
    }

    @Override
    public String url() {
        return pool.getJdbcUrl();
    }

    @Override
    public BackingStore store() {
        return JdbcStore.of(pool);
    }

    @Override
    public Map<Long, Wallet> wallets(Names names) {
        try (Connection connection = pool.getConnection();
                Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery("SELECT \"id\", \"json\" FROM \"" + names.wallets() + '"')) {
            Map<Long, Wallet> wallets = new HashMap<>();
            while (rows.next()) {
                wallets.put(rows.getLong(1), Message.JSON.readValue(rows.getString(2), Wallet.class));
            }
            return wallets;
        } catch (SQLException e) {
            throw new DemoException("Cannot read the wallets", e);
        }
    }

    @Override
    public void drop(List<String> tables) throws SQLException {
        try (Connection connection = pool.getConnection();
                Statement statement = connection.createStatement()) {
            for (String table : tables) {
                statement.execute("DROP TABLE IF EXISTS \"" + table + '"');
            }
        }
    }

    @Override
    public void close() {
        pool.close();
    }
}
