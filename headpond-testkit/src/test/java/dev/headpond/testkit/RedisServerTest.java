package dev.headpond.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.UncheckedIOException;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RedisServerTest {
    @ParameterizedTest
    @EnumSource
    void restartsEmptyOrFromItsSnapshot(Flavor flavor) {
        try (RedisServer redis = RedisServer.start(flavor, "--requirepass", "secret")) {
            redis.call("SET", "early", "é");
            redis.snapshot();
            redis.call("SET", "late", "2");

            redis.restart();
            assertThat(redis.call("DBSIZE")).isEqualTo(0L);

            redis.restartFromSnapshot();
            assertThat(redis.call("MGET", "early", "late")).isEqualTo(Arrays.asList("é", null));
            assertThatThrownBy(() -> redis.call("INCR", "early")).hasMessageContaining("not an integer");
        }
    }

    @Test
    void closingStopsAPausedServer() {
        RedisServer redis = RedisServer.start();
        redis.pause();
        redis.close();
        assertThatThrownBy(() -> redis.call("PING"))
                .isInstanceOf(UncheckedIOException.class)
                .hasMessageContaining("refused");
    }

    @Test
    void aBadSettingIsNamed() {
        assertThatThrownBy(() -> RedisServer.start("--maxmemory", "plenty")).hasMessageContaining("plenty");
    }

    @Test
    void speaksTls() {
        try (RedisServer redis = RedisServer.startTls()) {
            assertThat(redis.uri()).startsWith("rediss://");
            assertThat(redis.certificate()).content().startsWith("-----BEGIN CERTIFICATE-----");
            assertThat(redis.call("PING")).isEqualTo("PONG");
        }
    }
}
