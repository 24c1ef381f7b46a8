package dev.headpond.testkit;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import javax.net.SocketFactory;
import org.jspecify.annotations.Nullable;

/**
 * A real Redis that saves nothing unless asked. {@code config} is its command line, such as
 * {@code "--maxmemory", "10mb"}.
 */
public final class RedisServer implements AutoCloseable {
    private static final int CALL_TIMEOUT_MILLIS = 10_000;
    private static final String DUMP = "dump.rdb";
    private static final String SNAPSHOT = "snapshot.rdb";

    // The kit has an ACL user of its own, so a test may lock the default user down as it likes.
    private static final String USER = "testkit";
    private final String password = UUID.randomUUID().toString();

    private final List<String> command = new ArrayList<>();
    private final ServerHome home;
    private final @Nullable SelfSignedCertificate tls;

    private RedisServer(Flavor flavor, boolean withTls, List<String> directives, String... config) {
        command.add(flavor.executable().toString());
        home = new ServerHome("redis");
        tls = withTls ? SelfSignedCertificate.generate(home) : null;
        // A file, because Sentinel records in it what a server should be after a restart.
        List<String> lines = new ArrayList<>(listeningDirectives());
        lines.add("user " + USER + " on >" + password + " ~* &* +@all");
        lines.addAll(List.of("save \"\"", "repl-diskless-sync-delay 0"));
        lines.addAll(directives);
        command.add(
                Unchecked.get(() -> Files.write(home.file("redis.conf"), lines)).toString());
        command.addAll(List.of(config));
        launch();
    }

    public static RedisServer start(String... config) {
        return start(Flavor.LATEST, config);
    }

    public static RedisServer start(Flavor flavor, String... config) {
        return start(flavor, List.of(), config);
    }

    /** Starts a server with these lines in its configuration file, where it may rewrite them. */
    static RedisServer start(Flavor flavor, List<String> directives, String... config) {
        return new RedisServer(flavor, false, directives, config);
    }

    /** Starts a server that speaks only TLS, with a new {@link #certificate}. */
    public static RedisServer startTls(String... config) {
        return startTls(Flavor.LATEST, config);
    }

    public static RedisServer startTls(Flavor flavor, String... config) {
        return new RedisServer(flavor, true, List.of(), config);
    }

    public int port() {
        return home.port();
    }

    /** {@code redis://127.0.0.1:port}, or {@code rediss://} with TLS. It never holds a password. */
    public String uri() {
        return (tls == null ? "redis://" : "rediss://") + address();
    }

    /** The PEM file of the server's self-signed certificate, which is for localhost and 127.0.0.1. */
    public Path certificate() {
        if (tls == null) {
            throw new IllegalStateException("This server has no certificate; start it with startTls");
        }
        return tls.certificate();
    }

    /**
     * Runs one command with full rights on a new connection.
     *
     * @return a {@code String}, a {@code Long}, a {@code List} of replies, or null
     * @throws RedisErrorException if Redis answers with an error
     * @throws UncheckedIOException if it does not answer
     */
    public @Nullable Object call(String... command) {
        SocketFactory sockets = tls == null ? SocketFactory.getDefault() : tls.sockets();
        try (Socket socket = sockets.createSocket()) {
            socket.connect(Loopback.address(port()), CALL_TIMEOUT_MILLIS);
            socket.setSoTimeout(CALL_TIMEOUT_MILLIS);
            socket.setTcpNoDelay(true);
            Resp connection = new Resp(socket);
            connection.call("AUTH", USER, password);
            return connection.call(command);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Sends SIGKILL. */
    public void kill() {
        home.process().kill();
    }

    /** Sends SIGSTOP: connections stay open, and nothing answers. */
    public void pause() {
        home.process().pause();
    }

    public void resume() {
        home.process().resume();
    }

    /** Kills the server if it is running, and starts it empty on the same port. */
    public void restart() {
        killAndWipe();
        launch();
    }

    /** Saves the data as it is now, for {@link #restartFromSnapshot}. */
    public void snapshot() {
        call("SAVE");
        Unchecked.run(() -> Files.copy(home.file(DUMP), home.file(SNAPSHOT), REPLACE_EXISTING));
    }

    /** Like {@link #restart}, but with the data of the last {@link #snapshot}. */
    public void restartFromSnapshot() {
        if (!Files.exists(home.file(SNAPSHOT))) {
            throw new IllegalStateException("There is no snapshot; call snapshot() first");
        }
        killAndWipe();
        Unchecked.run(() -> Files.copy(home.file(SNAPSHOT), home.file(DUMP)));
        launch();
    }

    @Override
    public void close() {
        home.close();
    }

    @Override
    public String toString() {
        return uri();
    }

    String address() {
        return Loopback.HOST + ":" + port();
    }

    boolean isRunning() {
        return home.process().isRunning();
    }

    boolean isMaster() {
        return replication().contains("role:master");
    }

    boolean follows(RedisServer master) {
        return replication().contains("master_port:" + master.port());
    }

    /** Whether this is a master that streams its writes to each of these servers. */
    boolean isMasterOf(List<RedisServer> replicas) {
        String info = text("INFO", "replication");
        return isMaster()
                && replicas.stream()
                        .allMatch(replica -> info.contains("port=" + replica.port() + ",state=online")
                                && replica.replication().contains("master_link_status:up"));
    }

    String text(String... command) {
        return String.valueOf(call(command));
    }

    List<?> list(String... command) {
        return (List<?>) Objects.requireNonNull(call(command));
    }

    private List<String> replication() {
        return text("INFO", "replication").lines().toList();
    }

    private List<String> listeningDirectives() {
        String bind = "bind " + Loopback.HOST;
        return tls == null
                ? List.of(bind, "port " + port())
                : List.of(
                        bind,
                        "port 0",
                        "tls-port " + port(),
                        "tls-cert-file \"" + tls.certificate() + "\"",
                        "tls-key-file \"" + tls.key() + "\"",
                        "tls-auth-clients no");
    }

    private void killAndWipe() {
        kill();
        Unchecked.run(() -> {
            for (String data : List.of(DUMP, "appendonly.aof", "appendonlydir")) {
                Folders.delete(home.file(data));
            }
        });
    }

    private void launch() {
        home.launch(command, () -> "PONG".equals(call("PING")));
    }
}
