package dev.headpond.cli.demo;

import dev.headpond.ReadStats;
import dev.headpond.cli.demo.Message.Deposit;
import dev.headpond.cli.demo.Message.Outcome;
import dev.headpond.cli.demo.Message.PriceChanged;
import dev.headpond.cli.demo.Message.Read;
import dev.headpond.cli.demo.Message.ReadFailed;
import dev.headpond.cli.demo.Message.Tiers;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** All that the nodes have reported. */
final class Journal {
    private final List<Read> reads = new ArrayList<>();
    private final List<PriceChanged> priceChanges = new ArrayList<>();
    private final Map<Long, Deposit> depositsById = new HashMap<>();
    private final Map<Integer, Deposit> lastAcknowledgedByNode = new HashMap<>();
    private final Map<Integer, ReadStats> tiersByNode = new HashMap<>();
    private long failedReads;
    private long acknowledged;

    void add(Message message) {
        if (message instanceof Read read) {
            reads.add(read);
        } else if (message instanceof ReadFailed) {
            failedReads++;
        } else if (message instanceof PriceChanged change) {
            priceChanges.add(change);
        } else if (message instanceof Tiers tiers) {
            tiersByNode.put(tiers.node(), tiers.stats());
        } else if (message instanceof Deposit deposit) {
            depositsById.put(deposit.id(), deposit);
            if (deposit.outcome() == Outcome.ACKNOWLEDGED) {
                acknowledged++;
                lastAcknowledgedByNode.put(deposit.node(), deposit);
            }
        }
    }

    List<Read> reads() {
        return reads;
    }

    long failedReads() {
        return failedReads;
    }

    List<PriceChanged> priceChanges() {
        return priceChanges;
    }

    /** Each deposit with the last that was heard of it. */
    Collection<Deposit> deposits() {
        return depositsById.values();
    }

    long acknowledged() {
        return acknowledged;
    }

    Collection<ReadStats> tiers() {
        return tiersByNode.values();
    }

    /** Whether the node's latest acknowledged deposit began after this time. */
    boolean hasWrittenSince(int node, long time) {
        Deposit last = lastAcknowledgedByNode.get(node);
        return last != null && last.beganAt() - time > 0;
    }
}
