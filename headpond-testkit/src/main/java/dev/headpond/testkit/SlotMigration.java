package dev.headpond.testkit;

import java.util.ArrayList;
import java.util.List;

/** One slot on its way between two masters of a {@link RedisCluster}, moved in the steps that redis-cli takes. */
public final class SlotMigration {
    private static final int BATCH = 100;

    private final RedisCluster cluster;
    private final String slot;
    private final RedisServer source;
    private final RedisServer target;

    SlotMigration(RedisCluster cluster, int slot, RedisServer source, RedisServer target) {
        this.cluster = cluster;
        this.slot = Integer.toString(slot);
        this.source = source;
        this.target = target;
        target.call("CLUSTER", "SETSLOT", this.slot, "IMPORTING", cluster.idOf(source));
        source.call("CLUSTER", "SETSLOT", this.slot, "MIGRATING", cluster.idOf(target));
    }

    /** Moves up to this many keys, and returns how many it found. */
    public int moveKeys(int count) {
        List<?> keys = source.list("CLUSTER", "GETKEYSINSLOT", slot, Integer.toString(count));
        if (!keys.isEmpty()) {
            List<String> command = new ArrayList<>(
                    List.of("MIGRATE", Loopback.HOST, Integer.toString(target.port()), "", "0", "5000", "KEYS"));
            keys.forEach(key -> command.add(String.valueOf(key)));
            source.call(command.toArray(String[]::new));
        }
        return keys.size();
    }

    /** Moves the remaining keys and hands the slot over. */
    public void finish() {
        int moved;
        do {
            moved = moveKeys(BATCH);
        } while (moved > 0);
        // The target first, or the two would redirect clients to each other.
        assignOn(target);
        assignOn(source);
        cluster.masters().stream().filter(RedisServer::isRunning).forEach(this::assignOn);
    }

    private void assignOn(RedisServer master) {
        master.call("CLUSTER", "SETSLOT", slot, "NODE", cluster.idOf(target));
    }
}
