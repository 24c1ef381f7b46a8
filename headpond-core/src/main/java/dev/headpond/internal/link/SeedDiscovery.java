package dev.headpond.internal.link;

import dev.headpond.internal.concurrent.Futures;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Asks a named host what it is. A lone server is the master for good. In a cluster, one member is asked for the slots
 * again and again, since members that disagree would make them flap; it is left for the next when it fails or is cut off.
 */
final class SeedDiscovery implements Discovery {
    private static final int CALM_POLLS_PER_LOOK = 5;

    private final IoThread io;
    private final Endpoint endpoint;
    private final Consumer<Layout> found;
    private final Consumer<Outage> failed;
    private List<Address> members;
    private Address asked;
    private Probe probe;
    private boolean clustered;
    private boolean standalone;
    private boolean looking;
    private int polls;
    private int failuresInARow;

    SeedDiscovery(IoThread io, Endpoint endpoint, Consumer<Layout> found, Consumer<Outage> failed) {
        this.io = io;
        this.endpoint = endpoint;
        this.found = found;
        this.failed = failed;
        this.members = endpoint.seeds();
        this.asked = members.get(0);
        this.probe = new Probe(io, endpoint.server(asked));
    }

    @Override
    public void poll(boolean troubled) {
        if (standalone || looking || (!troubled && ++polls % CALM_POLLS_PER_LOOK != 0)) {
            return;
        }
        looking = true;
        Futures.onDone(clustered ? readSlots() : identify(), (layout, failure) -> {
            looking = false;
            if (failure == null) {
                failuresInARow = 0;
                found.accept(layout);
                return;
            }
            Outage outage = Outage.of(asked, failure);
            probe.close();
            asked = members.get((members.indexOf(asked) + 1) % members.size());
            probe = new Probe(io, endpoint.server(asked));
            if (++failuresInARow < members.size()) {
                poll(true);
            } else {
                failed.accept(outage);
            }
        });
    }

    private CompletableFuture<Layout> identify() {
        return probe.ask("INFO", "cluster").thenCompose(reply -> {
            clustered = Info.of(reply).get("cluster_enabled").equals("1");
            if (clustered) {
                return readSlots();
            }
            if (members.size() > 1) {
                throw new IllegalStateException("several hosts were named, but this one is not part of a cluster");
            }
            standalone = true;
            probe.close();
            return CompletableFuture.completedFuture(Layout.single(asked));
        });
    }

    private CompletableFuture<Layout> readSlots() {
        return probe.ask("CLUSTER", "INFO").thenCombine(probe.ask("CLUSTER", "SLOTS"), (state, slots) -> {
            Layout layout = parse(slots);
            if (!Info.of(state).get("cluster_state").equals("ok")) {
                throw new IllegalStateException("the cluster is down");
            }
            return layout;
        });
    }

    /** Each range is [first, last, master, replica...], and each server [host, port, ...]. */
    private Layout parse(List<@Nullable Object> reply) {
        List<Layout.Range> ranges = new ArrayList<>();
        Set<Address> known = new LinkedHashSet<>(endpoint.seeds());
        for (Object element : reply) {
            if (element instanceof List<?> range) {
                List<Address> servers = range.subList(2, range.size()).stream()
                        .map(server -> (List<?>) server)
                        .map(server -> asked.announced(Command.text(server.get(0)), integer(server.get(1))))
                        .toList();
                known.addAll(servers);
                ranges.add(new Layout.Range(integer(range.get(0)), integer(range.get(1)), servers.get(0)));
            }
        }
        members = List.copyOf(known);
        return new Layout(true, ranges);
    }

    private static int integer(Object element) {
        return ((Long) element).intValue();
    }
}
