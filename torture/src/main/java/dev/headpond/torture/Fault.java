package dev.headpond.torture;

import static dev.headpond.torture.Topology.CLUSTER;
import static dev.headpond.torture.Topology.SENTINEL;
import static dev.headpond.torture.Topology.STANDALONE;

import java.util.Locale;

/** What can go wrong. {@link Nemesis} makes it happen. */
enum Fault {
    NODE_KILLED,
    NODE_PAUSED,
    LINK_CUT,
    LINK_SLOW,
    LINK_BLACK_HOLED,
    REPLIES_LOST,
    CONNECTIONS_KILLED,
    REDIS_DOWN,
    REDIS_PAUSED,
    REDIS_RESTARTED,
    REDIS_RESTORED,
    REDIS_FLUSHED,
    REDIS_FULL,
    FAILOVER,
    MASTER_KILLED,
    MASTER_PAUSED,
    RESHARDING,
    DATABASE_STOPPED,
    DATABASE_PAUSED,
    DATABASE_SLOW;

    boolean appliesTo(Topology topology) {
        return switch (this) {
            // Only there does a node reach Redis through a proxy: the others tell it the servers' own addresses.
            case LINK_CUT, LINK_SLOW, LINK_BLACK_HOLED, REPLIES_LOST -> topology == STANDALONE;
            case REDIS_DOWN, REDIS_PAUSED -> topology == STANDALONE;
            case FAILOVER, MASTER_KILLED, MASTER_PAUSED -> topology == SENTINEL || topology == CLUSTER;
            case RESHARDING -> topology == CLUSTER;
            default -> true;
        };
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
