package dev.headpond.jdbc;

/** The same tests on a pool and a database with the least helpful settings. */
class JdbcStoreWithoutAutoCommitTest extends JdbcStoreTest {

    JdbcStoreWithoutAutoCommitTest() {
        pool.setJdbcUrl(pool.getJdbcUrl() + ";IGNORECASE=TRUE;DATABASE_TO_LOWER=TRUE");
        pool.setAutoCommit(false);
        pool.setTransactionIsolation("TRANSACTION_REPEATABLE_READ");
    }
}
