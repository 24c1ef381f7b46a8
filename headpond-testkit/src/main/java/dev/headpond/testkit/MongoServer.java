package dev.headpond.testkit;

import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A real standalone MongoDB, with test commands such as {@code configureFailPoint} enabled. */
public final class MongoServer implements AutoCloseable {
    private static final Program MONGOD = new Program("mongod", "mongodb=8.3", "db version");

    private final List<String> command = new ArrayList<>();
    private final ServerHome home;

    private MongoServer(Path mongod) {
        home = new ServerHome("mongodb");
        command.add(mongod.toString());
        command.addAll(List.of("--bind_ip", Loopback.HOST, "--port", Integer.toString(port()), "--nounixsocket"));
        command.addAll(List.of("--dbpath", ".", "--wiredTigerCacheSizeGB", "0.25", "--quiet"));
        command.addAll(List.of("--setParameter", "enableTestCommands=1"));
        command.addAll(List.of("--setParameter", "diagnosticDataCollectionEnabled=false"));
        launch();
    }

    public static MongoServer start() {
        return new MongoServer(MONGOD.find().orElseThrow(MONGOD::missing));
    }

    public int port() {
        return home.port();
    }

    /** {@code mongodb://127.0.0.1:port}. */
    public String uri() {
        return "mongodb://" + Loopback.HOST + ":" + port();
    }

    /** Shuts down cleanly, so that every acknowledged write survives. */
    public void stop() {
        home.process().terminate();
    }

    /** Sends SIGKILL. Only writes acknowledged as journaled ({@code journal=true}) are sure to survive. */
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

    /** Stops the server cleanly if it is running, and starts it on the same port with its data. */
    public void restart() {
        stop();
        launch();
    }

    @Override
    public void close() {
        home.close();
    }

    private void launch() {
        home.launch(
                command,
                () -> Unchecked.get(() -> {
                    try (Socket socket = Loopback.connect(port())) {
                        return socket.isConnected();
                    }
                }));
    }
}
