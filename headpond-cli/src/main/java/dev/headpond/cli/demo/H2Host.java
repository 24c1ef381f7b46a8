package dev.headpond.cli.demo;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Locale;
import java.util.UUID;
import org.h2.store.fs.FileUtils;
import org.h2.tools.Server;

/** An H2 file or in-memory database belongs to one process, so the demo opens it and serves it to the nodes. */
final class H2Host {
    static final String PREFIX = "jdbc:h2:";
    private static final String LOOPBACK = "127.0.0.1";

    static {
        System.setProperty("h2.bindAddress", LOOPBACK); // H2 reads it once, on its first use.
    }

    private H2Host() {}

    /** Returns the URL of a new database file, which the cleanup deletes. */
    static String temporaryUrl(Cleanup cleanup) {
        try {
            Path folder = Files.createTempDirectory("headpond-h2-");
            cleanup.later(() -> FileUtils.deleteRecursive(folder.toString(), false));
            return PREFIX + folder.resolve("shop").toAbsolutePath() + ";WRITE_DELAY=0";
        } catch (IOException e) {
            throw new DemoException("Cannot create a temporary folder", e);
        }
    }

    /** Returns a URL for the same database that works from any process. Most URLs already do. */
    static String shareable(String url, Cleanup cleanup) {
        if (!url.startsWith(PREFIX) || url.startsWith(PREFIX + "tcp:") || url.startsWith(PREFIX + "ssl:")) {
            return url;
        }
        String name = url.substring(PREFIX.length()).split(";", 2)[0];
        String settings = url.substring(PREFIX.length() + name.length());
        if (name.equals("mem:")) {
            throw new DemoException("--store needs a name after jdbc:h2:mem: for the nodes to share the database");
        }
        // H2's own shutdown hook would close the database before the demo's has dropped its tables.
        boolean decided = sets(url, "DB_CLOSE_ON_EXIT") || sets(url, "AUTO_SERVER");
        try {
            Connection keepsItOpen = DriverManager.getConnection(decided ? url : url + ";DB_CLOSE_ON_EXIT=FALSE");
            cleanup.later(keepsItOpen);
            String secret = UUID.randomUUID().toString(); // The server opens nothing else, and for no one else.
            Server server = Server.createTcpServer("-tcpPort", "0", "-tcpDaemon", "-key", secret, name)
                    .start();
            cleanup.later(server::stop);
            return PREFIX + "tcp://" + LOOPBACK + ":" + server.getPort() + "/" + secret + settings;
        } catch (SQLException e) {
            throw new DemoException("Cannot open the H2 database " + name, e);
        }
    }

    static boolean sets(String url, String setting) {
        return url.toUpperCase(Locale.ROOT).contains(";" + setting + "=");
    }
}
