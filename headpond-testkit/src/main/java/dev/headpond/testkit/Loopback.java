package dev.headpond.testkit;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;

/** The address that everything listens on, and its free ports. */
final class Loopback {
    static final String HOST = "127.0.0.1";

    // Below the ephemeral range, or an outgoing connection could take the port of a server that is restarting.
    private static final int FIRST_PORT = 10_000;
    private static final int PORTS = 10_000;
    private static final int CLUSTER_BUS_OFFSET = 10_000;
    private static final AtomicInteger next =
            new AtomicInteger(ThreadLocalRandom.current().nextInt(PORTS));

    private Loopback() {}

    @SuppressWarnings("AddressSelection") // HOST is a literal, so there is one address.
    static InetSocketAddress address(int port) {
        return new InetSocketAddress(HOST, port);
    }

    static Socket connect(int port) throws IOException {
        return new Socket(address(port).getAddress(), port);
    }

    /** A free port whose Redis Cluster bus port is free too. */
    static int freePort() {
        for (int tried = 0; tried < PORTS; tried++) {
            int port = FIRST_PORT + next.getAndIncrement() % PORTS;
            if (isFree(port) && isFree(port + CLUSTER_BUS_OFFSET)) {
                return port;
            }
        }
        throw new IllegalStateException("No port of " + HOST + " can be bound");
    }

    private static boolean isFree(int port) {
        try (ServerSocket socket = new ServerSocket()) {
            socket.bind(address(port));
            return true;
        } catch (IOException taken) {
            return false;
        }
    }
}
