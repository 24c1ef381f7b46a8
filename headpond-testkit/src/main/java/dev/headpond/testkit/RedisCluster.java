package dev.headpond.testkit;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A Redis Cluster with its slots spread evenly and a node timeout of 1.5 s. */
public final class RedisCluster implements AutoCloseable {
    public static final int SLOTS = 16_384;

    private static final List<String> DIRECTIVES = List.of(
            "cluster-enabled yes",
            "cluster-node-timeout 1500",
            // Any replica may be promoted, and none wanders off to another master.
            "cluster-replica-validity-factor 0",
            "cluster-migration-barrier 1000",
            "repl-ping-replica-period 1");

    private record SlotRange(long first, long last, RedisServer master) {}

    private final List<RedisServer> servers = new ArrayList<>();
    private final Map<RedisServer, String> ids = new HashMap<>();

    private RedisCluster() {}

    public static RedisCluster start(int masters, int replicasPerMaster, String... config) {
        return start(Flavor.LATEST, masters, replicasPerMaster, config);
    }

    /** {@code config} is the command line of every server. */
    public static RedisCluster start(Flavor flavor, int masters, int replicasPerMaster, String... config) {
        if (masters < 1 || replicasPerMaster < 0) {
            throw new IllegalArgumentException(
                    "A cluster cannot have " + masters + " masters with " + replicasPerMaster + " replicas each");
        }
        RedisCluster cluster = new RedisCluster();
        try {
            for (int i = 0; i < masters * (1 + replicasPerMaster); i++) {
                cluster.servers.add(RedisServer.start(flavor, DIRECTIVES, config));
            }
            cluster.form(masters);
            return cluster;
        } catch (RuntimeException e) {
            cluster.close();
            throw e;
        }
    }

    /** {@code redis://host:port,host:port,...} with every server as a seed. */
    public String uri() {
        return servers.stream().map(RedisServer::address).collect(joining(",", "redis://", ""));
    }

    /** Masters and replicas, running or not. */
    public List<RedisServer> servers() {
        return List.copyOf(servers);
    }

    /** The servers that now own slots, in the order of their first slots. */
    public List<RedisServer> masters() {
        return slots().stream().map(SlotRange::master).distinct().toList();
    }

    public RedisServer masterOf(int slot) {
        return slots().stream()
                .filter(range -> range.first() <= slot && slot <= range.last())
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("No server owns slot " + slot))
                .master();
    }

    /** The running servers that follow this master. */
    public List<RedisServer> replicasOf(RedisServer master) {
        return running().filter(server -> server.follows(master)).toList();
    }

    public int slotOf(String key) {
        return Integer.parseInt(aServer().text("CLUSTER", "KEYSLOT", key));
    }

    /** Has a replica take over from this running master, losing nothing, and waits until all is healthy again. */
    public void failover(RedisServer master) {
        RedisServer heir = replicasOf(master).stream()
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(master + " has no running replica"));
        heir.call("CLUSTER", "FAILOVER");
        Await.until("a replica to take over from " + master, () -> masters().contains(heir));
        awaitHealthy();
    }

    /** Starts to move a slot to another master. It stays half-migrated until {@link SlotMigration#finish}. */
    public SlotMigration beginMigration(int slot, RedisServer target) {
        RedisServer source = masterOf(slot);
        if (source.equals(target)) {
            throw new IllegalArgumentException(target + " already owns slot " + slot);
        }
        return new SlotMigration(this, slot, source, target);
    }

    /** Waits until the running servers agree that every slot has a running master, and each replica is in step. */
    public void awaitHealthy() {
        Await.until("the cluster to be healthy", () -> {
            List<SlotRange> slots = slots();
            List<RedisServer> masters = masters();
            return running()
                            .allMatch(server -> isSettled(server)
                                    && slotsAccordingTo(server).equals(slots))
                    && masters.stream().allMatch(master -> master.isRunning() && master.isMasterOf(replicasOf(master)));
        });
    }

    @Override
    public void close() {
        servers.forEach(RedisServer::close);
    }

    String idOf(RedisServer server) {
        return Objects.requireNonNull(ids.get(server), () -> server + " is not in this cluster");
    }

    private void form(int masters) {
        for (int i = 0; i < servers.size(); i++) {
            RedisServer server = servers.get(i);
            ids.put(server, server.text("CLUSTER", "MYID"));
            server.call("CLUSTER", "SET-CONFIG-EPOCH", Integer.toString(i + 1));
            if (i < masters) {
                Stream<String> slots = IntStream.range(i * SLOTS / masters, (i + 1) * SLOTS / masters)
                        .mapToObj(Integer::toString);
                server.call(
                        Stream.concat(Stream.of("CLUSTER", "ADDSLOTS"), slots).toArray(String[]::new));
            }
            for (RedisServer earlier : servers.subList(0, i)) {
                server.call("CLUSTER", "MEET", Loopback.HOST, Integer.toString(earlier.port()));
            }
        }
        for (int i = masters; i < servers.size(); i++) {
            RedisServer replica = servers.get(i);
            String master = idOf(servers.get(i % masters));
            Await.until(
                    "a replica to meet its master",
                    () -> replica.text("CLUSTER", "REPLICATE", master).equals("OK"));
        }
        Await.until("every slot to be known", () -> masters().size() == masters);
        awaitHealthy();
    }

    /** Whether this server is up, suspects no running one, and knows the role that each has now. */
    private boolean isSettled(RedisServer server) {
        List<String> nodes = server.text("CLUSTER", "NODES").lines().toList();
        return server.text("CLUSTER", "INFO").contains("cluster_state:ok")
                && running().allMatch(other -> {
                    String role = other.isMaster() ? "master" : "slave";
                    return nodes.stream()
                            .anyMatch(line -> line.matches(idOf(other) + " \\S+ (myself,)?" + role + " .*"));
                });
    }

    private List<SlotRange> slots() {
        return slotsAccordingTo(aServer());
    }

    private List<SlotRange> slotsAccordingTo(RedisServer server) {
        return server.list("CLUSTER", "SLOTS").stream()
                .map(range -> (List<?>) range)
                .map(range -> new SlotRange((Long) range.get(0), (Long) range.get(1), serverAt((List<?>) range.get(2))))
                .sorted(Comparator.comparingLong(SlotRange::first))
                .toList();
    }

    private RedisServer serverAt(List<?> hostAndPort) {
        return servers.stream()
                .filter(server -> server.port() == (Long) hostAndPort.get(1))
                .findFirst()
                .orElseThrow();
    }

    private RedisServer aServer() {
        return running().findFirst().orElseThrow(() -> new IllegalStateException("No server is running"));
    }

    private Stream<RedisServer> running() {
        return servers.stream().filter(RedisServer::isRunning);
    }
}
