package dev.headpond.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.ConnectException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ChildJvmTest {
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    static final class Echo {
        public static void main(String[] args) throws IOException {
            System.out.println(args[0] + new BufferedReader(new InputStreamReader(System.in, UTF_8)).readLine());
        }
    }

    static final class OwnerOfAPausedServer {
        public static void main(String[] args) throws IOException {
            RedisServer redis = RedisServer.start();
            redis.pause();
            System.out.println(redis.port());
            System.in.read();
        }
    }

    @Test
    void answersOnlyOnceResumed() {
        try (ChildJvm child = ChildJvm.start(Echo.class, List.of(), "got ")) {
            child.pause();
            child.send("é");
            assertThat(child.pollLine(Duration.ofMillis(500))).isEmpty();
            child.resume();
            assertThat(child.readLine(PATIENCE)).isEqualTo("got é");
            assertThatThrownBy(() -> child.readLine(PATIENCE)).hasMessageContaining("ended with status 0");
        }
    }

    @Test
    void aProcessDoesNotOutliveItsKilledOwner(@TempDir Path temp) {
        try (ChildJvm owner = ChildJvm.start(OwnerOfAPausedServer.class, List.of("-Djava.io.tmpdir=" + temp))) {
            int port = Integer.parseInt(owner.readLine(PATIENCE));
            owner.kill();
            await().untilAsserted(() ->
                    assertThatThrownBy(() -> Loopback.connect(port).close()).isInstanceOf(ConnectException.class));
        }
    }
}
