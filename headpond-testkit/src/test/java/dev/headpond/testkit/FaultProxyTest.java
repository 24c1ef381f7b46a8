package dev.headpond.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.EOFException;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class FaultProxyTest {
    @AutoClose
    private final RedisServer redis = RedisServer.start();

    @AutoClose
    private final FaultProxy proxy = FaultProxy.to(redis.port());

    @Test
    void refusesUntilHealed() throws IOException {
        proxy.refuse();
        try (Socket socket = connect()) {
            assertThatThrownBy(() -> new Resp(socket).call("PING"))
                    .isInstanceOfAny(EOFException.class, SocketException.class);
        }
        proxy.heal();
        try (Socket socket = connect()) {
            assertThat(new Resp(socket).call("PING")).isEqualTo("PONG");
        }
    }

    @Test
    void delaysBothDirections() throws IOException {
        proxy.delay(Duration.ofMillis(100));
        try (Socket socket = connect()) {
            long start = System.nanoTime();
            new Resp(socket).call("PING");
            assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(Duration.ofMillis(200));
        }
    }

    @Test
    void blackHolesOnlyTheOpenConnections() throws IOException {
        try (Socket old = connect()) {
            new Resp(old).call("PING");
            proxy.blackHoleOpenConnections();
            assertNoReply(old, "INCR", "n");
            try (Socket fresh = connect()) {
                assertThat(new Resp(fresh).call("INCR", "n")).isEqualTo(1L);
            }
        }
    }

    @Test
    void deliversAHeldRequestAfterItsClientHasGone() throws IOException {
        proxy.holdRequests();
        try (Socket socket = connect()) {
            assertNoReply(socket, "INCR", "n");
        }
        assertThat(redis.call("GET", "n")).isNull();
        proxy.releaseRequests();
        await().until(() -> "1".equals(redis.call("GET", "n")));
    }

    @Test
    void dropsTheReplyToTheMatchingRequest() throws IOException {
        proxy.dropNextReply("INCR");
        try (Socket socket = connect()) {
            Resp client = new Resp(socket);
            assertThat(client.call("PING")).isEqualTo("PONG");
            assertThatThrownBy(() -> client.call("INCR", "n")).isInstanceOf(EOFException.class);
        }
        assertThat(redis.call("GET", "n")).isEqualTo("1");
    }

    private Socket connect() throws IOException {
        return Loopback.connect(proxy.port());
    }

    private static void assertNoReply(Socket socket, String... command) throws IOException {
        socket.setSoTimeout(200);
        assertThatThrownBy(() -> new Resp(socket).call(command)).isInstanceOf(SocketTimeoutException.class);
    }
}
