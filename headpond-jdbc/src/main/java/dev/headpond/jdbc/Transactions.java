package dev.headpond.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Runs work in transactions of its own, and hands each connection back as it found it. */
final class Transactions {
    private static final int MAX_ATTEMPTS = 20;

    interface Work<T> {
        T run(Connection connection) throws SQLException;
    }

    private final DataSource dataSource;
    private final @Nullable String afterCommit;

    Transactions(DataSource dataSource, @Nullable String afterCommit) {
        this.dataSource = dataSource;
        this.afterCommit = afterCommit;
    }

    /** Like {@link #retrying}, for a change that must survive a crash once this returns. */
    <T> T durably(Predicate<SQLException> mayPass, Work<T> work) throws SQLException {
        T result = retrying(mayPass, work);
        if (afterCommit != null) {
            once(connection -> {
                try (Statement statement = connection.createStatement()) {
                    return statement.execute(afterCommit);
                }
            });
        }
        return result;
    }

    /** Runs the work again, a bounded number of times, while it fails in a way that {@code mayPass}. */
    <T> T retrying(Predicate<SQLException> mayPass, Work<T> work) throws SQLException {
        for (int attempt = 1; ; attempt++) {
            try {
                return once(work);
            } catch (SQLException e) {
                if (attempt == MAX_ATTEMPTS || !mayPass.test(e)) {
                    throw e;
                }
                // A random pause keeps two losers from meeting again.
                LockSupport.parkNanos(ThreadLocalRandom.current().nextLong(TimeUnit.MILLISECONDS.toNanos(attempt)));
            }
        }
    }

    <T> T once(Work<T> work) throws SQLException {
        try (Connection connection = dataSource.getConnection()) {
            boolean autoCommit = connection.getAutoCommit();
            connection.setAutoCommit(false);
            T result;
            try {
                result = work.run(connection);
                connection.commit();
            } catch (SQLException | RuntimeException e) {
                try {
                    connection.rollback();
                    connection.setAutoCommit(autoCommit);
                } catch (SQLException alsoBroken) {
                    e.addSuppressed(alsoBroken);
                }
                throw e;
            }
            connection.setAutoCommit(autoCommit);
            return result;
        }
    }
}
