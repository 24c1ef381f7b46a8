package dev.headpond.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import org.junit.jupiter.api.Test;

class RedisSentinelTest {
    @Test
    void failsOverOnRequestAndWhenTheMasterDies() {
        try (RedisSentinel group = RedisSentinel.start()) {
            RedisServer first = group.master();
            first.call("SET", "key", "value");
            await().until(() -> group.replicas().stream().allMatch(replica -> replica.call("GET", "key") != null));

            group.failover();
            RedisServer second = group.master();
            assertThat(second).isNotSameAs(first);

            second.kill();
            group.awaitHealthy();
            second.restart();
            group.awaitHealthy();
            assertThat(group.replicas()).contains(second);
            assertThat(second.call("GET", "key")).isEqualTo("value");
        }
    }
}
