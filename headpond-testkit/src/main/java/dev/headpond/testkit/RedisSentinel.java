package dev.headpond.testkit;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A master, two replicas and three sentinels that fail over after about a second. A master without a replica refuses
 * writes ({@code min-replicas-to-write 1}).
 */
public final class RedisSentinel implements AutoCloseable {
    private static final String NAME = "headpond";
    private static final int REPLICAS = 2;
    private static final int SENTINELS = 3;

    private final List<RedisServer> servers = new ArrayList<>();
    private final List<RedisServer> sentinels = new ArrayList<>();

    private RedisSentinel() {}

    public static RedisSentinel start(String... config) {
        return start(Flavor.LATEST, config);
    }

    /** {@code config} is the command line of the master and the replicas. */
    public static RedisSentinel start(Flavor flavor, String... config) {
        RedisSentinel group = new RedisSentinel();
        try {
            group.form(flavor, config);
            return group;
        } catch (RuntimeException e) {
            group.close();
            throw e;
        }
    }

    /** {@code redis-sentinel://host:port,host:port,host:port#name}. */
    public String uri() {
        return sentinels.stream().map(RedisServer::address).collect(joining(",", "redis-sentinel://", "#" + NAME));
    }

    /** The server that the sentinels now take for the master. */
    public RedisServer master() {
        return masterAccordingTo(aSentinel());
    }

    /** The other two servers, running or not. */
    public List<RedisServer> replicas() {
        RedisServer master = master();
        return servers.stream().filter(server -> !server.equals(master)).toList();
    }

    public List<RedisServer> sentinels() {
        return List.copyOf(sentinels);
    }

    /** Has a sentinel promote a replica while the master is still running, and waits until all is healthy again. */
    public void failover() {
        RedisServer deposed = master();
        Await.until(
                "a failover to begin",
                () -> aSentinel().text("SENTINEL", "FAILOVER", NAME).equals("OK"));
        Await.until("a replica to be promoted", () -> !master().equals(deposed));
        awaitHealthy();
    }

    /** Waits until the sentinels agree on a running master, which every other running server follows. */
    public void awaitHealthy() {
        Await.until("the sentinels to agree on a healthy master", () -> {
            RedisServer master = master();
            List<RedisServer> replicas =
                    replicas().stream().filter(RedisServer::isRunning).toList();
            return master.isRunning()
                    && master.isMasterOf(replicas)
                    && runningSentinels().allMatch(sentinel -> isReadyToFailOver(sentinel, master, replicas));
        });
    }

    @Override
    public void close() {
        sentinels.forEach(RedisServer::close);
        servers.forEach(RedisServer::close);
    }

    private void form(Flavor flavor, String... config) {
        String fence = "min-replicas-to-write 1";
        RedisServer master = RedisServer.start(flavor, List.of(fence), config);
        servers.add(master);
        String masterAddress = Loopback.HOST + " " + master.port();
        for (int i = 0; i < REPLICAS; i++) {
            servers.add(RedisServer.start(flavor, List.of(fence, "replicaof " + masterAddress), config));
        }
        // A sentinel learns of the replicas from the master, and does not ask again soon.
        Await.until("the replicas to attach", () -> master.isMasterOf(servers.subList(1, servers.size())));
        List<String> directives = List.of(
                "sentinel monitor " + NAME + " " + masterAddress + " " + (SENTINELS / 2 + 1),
                "sentinel down-after-milliseconds " + NAME + " 1000",
                "sentinel failover-timeout " + NAME + " 3000",
                "sentinel parallel-syncs " + NAME + " " + REPLICAS);
        for (int i = 0; i < SENTINELS; i++) {
            sentinels.add(RedisServer.start(flavor, directives, "--sentinel"));
        }
        sentinels.forEach(RedisSentinel::quicken);
        awaitHealthy();
    }

    /** By default it takes over 8 s to turn a deposed master into a replica. */
    private static void quicken(RedisServer sentinel) {
        try {
            sentinel.call("SENTINEL", "DEBUG", "info-period", "500", "ping-period", "250", "publish-period", "250");
        } catch (RedisErrorException beforeRedis7) {
            // Its periods are fixed: slower, but just as right.
        }
    }

    private boolean isReadyToFailOver(RedisServer sentinel, RedisServer master, List<RedisServer> replicas) {
        Map<String, String> view = fields(sentinel.list("SENTINEL", "MASTER", NAME));
        long candidates = sentinel.list("SENTINEL", "REPLICAS", NAME).stream()
                .map(replica -> fields((List<?>) replica))
                .filter(replica -> "slave".equals(replica.get("flags")))
                .filter(replica -> "ok".equals(replica.get("master-link-status")))
                .count();
        return masterAccordingTo(sentinel).equals(master)
                && "master".equals(view.get("flags"))
                && Integer.toString(SENTINELS - 1).equals(view.get("num-other-sentinels"))
                && candidates == replicas.size();
    }

    private RedisServer masterAccordingTo(RedisServer sentinel) {
        Object port = sentinel.list("SENTINEL", "GET-MASTER-ADDR-BY-NAME", NAME).get(1);
        return servers.stream()
                .filter(server -> Integer.toString(server.port()).equals(port))
                .findFirst()
                .orElseThrow();
    }

    private RedisServer aSentinel() {
        return runningSentinels().findFirst().orElseThrow(() -> new IllegalStateException("No sentinel is running"));
    }

    private Stream<RedisServer> runningSentinels() {
        return sentinels.stream().filter(RedisServer::isRunning);
    }

    private static Map<String, String> fields(List<?> namesAndValues) {
        Map<String, String> fields = new HashMap<>();
        for (int i = 0; i < namesAndValues.size(); i += 2) {
            fields.put(String.valueOf(namesAndValues.get(i)), String.valueOf(namesAndValues.get(i + 1)));
        }
        return fields;
    }
}
