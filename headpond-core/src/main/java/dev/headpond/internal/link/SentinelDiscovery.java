package dev.headpond.internal.link;

import dev.headpond.internal.concurrent.Futures;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps asking every Sentinel, and follows the answer with the highest epoch. Waiting for the old master to drop its
 * clients is not enough: one that Sentinel cannot reach is never told.
 */
final class SentinelDiscovery implements Discovery {
    private final String master;
    private final Consumer<Layout> found;
    private final Consumer<Outage> failed;
    private final Map<Address, Probe> sentinels = new LinkedHashMap<>();
    private final Set<Address> beingAsked = new HashSet<>();
    private final Map<Address, Long> epochs = new LinkedHashMap<>();
    private final Set<Address> failing = new HashSet<>();
    private long followedEpoch = -1;

    private record Answer(long epoch, Address master) {}

    SentinelDiscovery(IoThread io, Endpoint endpoint, String master, Consumer<Layout> found, Consumer<Outage> failed) {
        this.master = master;
        this.found = found;
        this.failed = failed;
        endpoint.seeds().forEach(address -> sentinels.put(address, new Probe(io, endpoint.sentinel(address))));
    }

    @Override
    public void poll(boolean troubled) {
        sentinels.forEach((address, probe) -> {
            if (beingAsked.add(address)) {
                ask(address, probe, troubled);
            }
        });
    }

    /** The epoch is read first, so the address is at least as new as it. */
    private void ask(Address sentinel, Probe probe, boolean troubled) {
        var answered = probe.ask("SENTINEL", "MASTER", master)
                .thenCombine(
                        probe.ask("SENTINEL", "GET-MASTER-ADDR-BY-NAME", master),
                        (fields, at) -> new Answer(
                                epochOf(fields),
                                new Address(Command.text(at.get(0)), Integer.parseInt(Command.text(at.get(1))))));
        Futures.onDone(answered, (answer, failure) -> {
            beingAsked.remove(sentinel);
            if (failure != null) {
                epochs.remove(sentinel);
                failing.add(sentinel);
                if (failing.size() == sentinels.size()) {
                    failed.accept(Outage.of("Sentinel " + sentinel, failure));
                }
                return;
            }
            failing.remove(sentinel);
            epochs.put(sentinel, answer.epoch);
            // Epochs start again when the Sentinels are set up anew, so a lower one counts if nothing else works.
            boolean best = epochs.values().stream().allMatch(epoch -> epoch <= answer.epoch);
            if (answer.epoch > followedEpoch || (troubled && best)) {
                followedEpoch = answer.epoch;
                found.accept(Layout.single(answer.master));
            }
        });
    }

    private static long epochOf(List<@Nullable Object> fields) {
        List<String> words = fields.stream().map(Command::text).toList();
        return Long.parseLong(words.get(words.indexOf("config-epoch") + 1));
    }
}
