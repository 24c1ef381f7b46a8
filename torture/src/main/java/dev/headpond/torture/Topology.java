package dev.headpond.torture;

import dev.headpond.testkit.RedisCluster;
import dev.headpond.testkit.RedisSentinel;
import dev.headpond.testkit.RedisServer;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;

/** The ways to deploy Redis. */
enum Topology {
    STANDALONE,
    SENTINEL,
    CLUSTER;

    /** A running deployment. {@code servers} is the testkit's object, for faults that only one topology has. */
    record Deployment(AutoCloseable servers, String uri, Supplier<List<RedisServer>> masters, Runnable awaitHealthy) {}

    Deployment start() {
        return switch (this) {
            case STANDALONE -> {
                RedisServer server = RedisServer.start();
                yield new Deployment(server, server.uri(), () -> List.of(server), () -> {});
            }
            case SENTINEL -> {
                RedisSentinel group = RedisSentinel.start();
                yield new Deployment(group, group.uri(), () -> List.of(group.master()), group::awaitHealthy);
            }
            case CLUSTER -> {
                RedisCluster cluster = RedisCluster.start(3, 1, "--min-replicas-to-write", "1");
                yield new Deployment(cluster, cluster.uri(), cluster::masters, cluster::awaitHealthy);
            }
        };
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
