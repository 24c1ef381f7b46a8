package dev.headpond.internal.link;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The links, and the slots that each serves. Any thread may look one up; only the I/O thread changes them. */
final class Routes {
    /** How long a master without slots keeps its link after a redirect led to it. */
    private static final long VISIT = Duration.ofSeconds(10).toNanos();

    private final Function<Address, Link> newLink;
    private final String namespace;
    private final Map<Address, Link> byAddress = new HashMap<>();
    private final Map<Link, Long> lastVisits = new HashMap<>();
    private final Map<Link, String> unusedKeys = new HashMap<>();
    private volatile List<Link> links = List.of();

    /** Replaced, never changed. It has one element unless Redis is a cluster. */
    private volatile @Nullable Link[] bySlot = new Link[1];

    Routes(Function<Address, Link> newLink, String namespace) {
        this.newLink = newLink;
        this.namespace = namespace;
    }

    @Nullable
    Link linkOf(RedisKey key) {
        @Nullable Link[] table = bySlot;
        return table[table.length == 1 ? 0 : key.slot()];
    }

    List<Link> links() {
        return links;
    }

    boolean isClustered() {
        return bySlot.length > 1;
    }

    /** Adopts the layout, and returns whether a server has stopped being a master. */
    boolean follow(Layout layout) {
        @Nullable Link[] table = new Link[layout.clustered() ? RedisKey.SLOTS : 1];
        Set<Link> serving = new HashSet<>();
        for (Layout.Range range : layout.ranges()) {
            Link link = linkTo(range.master());
            serving.add(link);
            Arrays.fill(table, range.first(), Math.min(range.last() + 1, table.length), link);
        }
        install(table);
        long now = System.nanoTime();
        lastVisits.values().removeIf(visit -> now - visit > VISIT);
        List<Link> deposed = new ArrayList<>(links);
        deposed.removeIf(link -> serving.contains(link) || lastVisits.containsKey(link));
        byAddress.values().removeAll(deposed);
        links = List.copyOf(byAddress.values());
        lastVisits.keySet().removeAll(serving);
        unusedKeys.keySet().retainAll(links);
        deposed.forEach(Link::retire);
        return !deposed.isEmpty();
    }

    void move(int slot, Address master) {
        if (isClustered() && !linkTo(master).equals(bySlot[slot])) {
            @Nullable Link[] table = bySlot.clone();
            table[slot] = visit(master); // The next layout may be from before the move.
            install(table);
        }
    }

    /** Returns the link to a master that is importing a slot, and may serve none yet. */
    Link visit(Address master) {
        Link link = linkTo(master);
        if (!Arrays.asList(bySlot).contains(link)) {
            lastVisits.put(link, System.nanoTime());
        }
        return link;
    }

    /** Returns a key that nothing uses, in a slot of the link's, or null if it serves none. */
    @Nullable
    String unusedKey(Link link, boolean another) {
        if (!isClustered()) {
            return namespace + ":heartbeat";
        }
        if (another) {
            unusedKeys.remove(link);
        }
        return unusedKeys.computeIfAbsent(link, this::pickUnusedKey);
    }

    private @Nullable String pickUnusedKey(Link link) {
        @Nullable Link[] table = bySlot;
        int[] slots = IntStream.range(0, table.length)
                .filter(slot -> link.equals(table[slot]))
                .toArray();
        if (slots.length == 0) {
            return null;
        }
        int slot = slots[ThreadLocalRandom.current().nextInt(slots.length)];
        return namespace + ":heartbeat" + RedisKey.tagFor(slot, slot);
    }

    /** A read that is still on its way from a slot's old master must not outlive a write to the new one. */
    private void install(@Nullable Link[] table) {
        @Nullable Link[] old = bySlot;
        bySlot = table;
        Set<Link> losers = new HashSet<>();
        for (int slot = 0; slot < old.length; slot++) {
            Link was = old[slot];
            if (was != null && !was.equals(table[slot])) {
                losers.add(was);
            }
        }
        losers.forEach(Link::distrustReads);
    }

    private Link linkTo(Address master) {
        Link link = byAddress.get(master);
        if (link == null) {
            link = newLink.apply(master);
            byAddress.put(master, link);
            links = List.copyOf(byAddress.values());
            link.connect();
        }
        return link;
    }
}
