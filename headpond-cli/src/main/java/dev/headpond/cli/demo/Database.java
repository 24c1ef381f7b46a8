package dev.headpond.cli.demo;

import dev.headpond.BackingStore;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** The shop's database: as a store for the nodes, and through the bare driver for the audit. */
interface Database extends AutoCloseable {

    static Database connect(String url) {
        if (url.startsWith("mongodb:") || url.startsWith("mongodb+srv:")) {
            return new MongoDb(url);
        }
        if (url.startsWith(H2Host.PREFIX)) {
            return new SqlDb(url);
        }
        throw new DemoException("--store must start with mongodb:// or jdbc:h2:, the only databases supported");
    }

    String product();

    /** The URL by which other processes reach it. */
    String url();

    BackingStore store();

    /** Reads every wallet, without Headpond. */
    Map<Long, Wallet> wallets(Names names);

    void drop(List<String> tables) throws SQLException;

    @Override
    void close();
}
