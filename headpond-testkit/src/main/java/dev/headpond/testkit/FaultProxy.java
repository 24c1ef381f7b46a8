package dev.headpond.testkit;

import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** A TCP proxy to a loopback port that misbehaves on demand. Faults last until {@link #heal}. Thread-safe. */
public final class FaultProxy implements AutoCloseable {
    private final int target;
    private final ServerSocket listener;
    private final Valve requests = new Valve();
    private final Valve replies = new Valve();
    private final AtomicReference<@Nullable String> doomedRequest = new AtomicReference<>();
    private final Set<ProxiedConnection> connections = new HashSet<>();
    private boolean refusing;
    private boolean swallowing;

    private FaultProxy(int target) throws IOException {
        this.target = target;
        listener = new ServerSocket();
        listener.bind(Loopback.address(0), 1024);
        Daemons.start("proxy", () -> {
            while (!listener.isClosed()) {
                admit(listener.accept());
            }
        });
    }

    public static FaultProxy to(int port) {
        return Unchecked.get(() -> new FaultProxy(port));
    }

    public int port() {
        return listener.getLocalPort();
    }

    /** Closes the open connections. New ones pass. */
    public synchronized void cut() {
        connections.forEach(ProxiedConnection::close);
    }

    /** Closes the open connections, and each new one at once. */
    public synchronized void refuse() {
        refusing = true;
        cut();
    }

    /** Adds this latency in each direction, so a round trip takes twice as much longer. */
    public void delay(Duration latency) {
        if (latency.isNegative()) {
            throw new IllegalArgumentException("A delay cannot be negative: " + latency);
        }
        requests.delay(latency);
        replies.delay(latency);
    }

    /** Swallows everything on open and new connections, even the news that the other end has closed. */
    public synchronized void blackHole() {
        swallowing = true;
        blackHoleOpenConnections();
    }

    /** Like a NAT that has forgotten its connections: the open ones go silent, and new ones pass. */
    public synchronized void blackHoleOpenConnections() {
        connections.forEach(ProxiedConnection::blackHole);
    }

    public void holdReplies() {
        replies.hold();
    }

    public void releaseReplies() {
        replies.release();
    }

    public void holdRequests() {
        requests.hold();
    }

    /** Delivers the held requests, even those whose client has closed meanwhile. */
    public void releaseRequests() {
        requests.release();
    }

    /** Forwards the next request that contains this text, and closes its connection instead of replying. */
    public void dropNextReply(String requestContains) {
        doomedRequest.set(requestContains);
    }

    /** Ends every fault. Black-holed connections are closed, since they have lost bytes. */
    public synchronized void heal() {
        refusing = false;
        swallowing = false;
        doomedRequest.set(null);
        connections.stream().filter(ProxiedConnection::isBlackHoled).forEach(ProxiedConnection::close);
        delay(Duration.ZERO);
        releaseRequests();
        releaseReplies();
    }

    @Override
    public void close() {
        refuse();
        Unchecked.run(listener::close);
    }

    private synchronized void admit(Socket client) {
        connections.removeIf(ProxiedConnection::isClosed);
        ProxiedConnection connection = new ProxiedConnection(client, doomedRequest);
        connections.add(connection);
        if (refusing) {
            connection.close();
        } else if (swallowing) {
            connection.blackHole();
        } else {
            connection.relayTo(target, requests, replies);
        }
    }
}
