package dev.headpond.cli.demo;

import static java.util.stream.Collectors.groupingBy;

import dev.headpond.ReadStats;
import dev.headpond.cli.demo.Message.PriceChanged;
import dev.headpond.cli.demo.Message.Read;
import java.util.HashMap;
import java.util.Map;
import java.util.function.ToLongFunction;

/**
 * Checks every read against the price changes. A read's staleness is how long before it began a newer price's write had
 * returned. It is stale if that is the bound or more, or if its own node had written that price.
 */
record ReadAudit(
        long reads,
        long readsFromMemory,
        long readsFromRedis,
        long databaseLoads,
        long sharedLoads,
        long failedReads,
        long priceChanges,
        double stalestReadMs,
        long maxStalenessMs,
        long staleReads,
        long wrongReads) {

    static ReadAudit of(Journal journal) {
        var everywhere = new PriceHistory(journal.priceChanges());
        Map<Integer, PriceHistory> byNode = new HashMap<>();
        journal.priceChanges().stream()
                .collect(groupingBy(PriceChanged::node))
                .forEach((node, changes) -> byNode.put(node, new PriceHistory(changes)));

        long stalest = 0;
        long stale = 0;
        long wrong = 0;
        for (Read read : journal.reads()) {
            if (read.revision() == Read.WRONG) {
                wrong++;
                continue;
            }
            long staleness = everywhere.stalenessOf(read);
            PriceHistory own = byNode.get(read.node());
            if (staleness >= Shop.MAX_STALENESS.toNanos() || (own != null && own.stalenessOf(read) > 0)) {
                stale++;
            }
            stalest = Math.max(stalest, staleness);
        }
        return new ReadAudit(
                journal.reads().size(),
                sum(journal, ReadStats::localHits),
                sum(journal, ReadStats::redisHits),
                sum(journal, ReadStats::loads),
                sum(journal, ReadStats::sharedLoads),
                journal.failedReads(),
                journal.priceChanges().size(),
                stalest / 1e6,
                Shop.MAX_STALENESS.toMillis(),
                stale,
                wrong);
    }

    boolean held() {
        return staleReads == 0 && wrongReads == 0;
    }

    private static long sum(Journal journal, ToLongFunction<ReadStats> tier) {
        return journal.tiers().stream().mapToLong(tier).sum();
    }
}
