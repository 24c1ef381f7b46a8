package dev.headpond.cli.demo;

import java.util.Locale;
import java.util.StringJoiner;
import picocli.CommandLine.Help.Ansi;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.json.JsonMapper;

/** Prints an audit for people or for programs. */
final class Report {
    private final StringJoiner lines = new StringJoiner(System.lineSeparator());
    private final Ansi ansi;

    private Report(Ansi ansi) {
        this.ansi = ansi;
    }

    static String json(Audit audit) {
        return JsonMapper.builder()
                .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
                .build()
                .writerWithDefaultPrettyPrinter()
                .writeValueAsString(audit);
    }

    static String text(Audit audit, Ansi ansi) {
        var report = new Report(ansi);
        report.reads(audit.reads(), audit.requests());
        report.wallets(audit.wallets());
        report.lines.add("").add("Faults: " + String.join(", then ", audit.faults()) + ".");
        report.lines.add(ansi.string(
                audit.guaranteesHeld()
                        ? "@|bold,green Every guarantee held:|@ no stale read, and no write lost or applied twice."
                        : "@|bold,red A guarantee broke:|@ see the lines marked BROKEN."));
        return report.lines.toString();
    }

    private void reads(ReadAudit audit, int requests) {
        long skipped = requests - audit.reads() - audit.failedReads();
        heading("Products");
        row("reads", audit.reads(), skipped == 0 ? "" : "of " + number(requests) + " requests; time ran out");
        tier("from memory", audit.readsFromMemory(), audit);
        tier("from Redis", audit.readsFromRedis(), audit);
        tier("database loads", audit.databaseLoads(), audit);
        tier("sharing another's load", audit.sharedLoads(), audit);
        row("reads that threw", audit.failedReads(), "");
        row("price changes", audit.priceChanges(), "");
        String stalest = String.format(Locale.ROOT, "%,.1f ms", audit.stalestReadMs());
        row("stalest read", stalest, "the bound is " + number(audit.maxStalenessMs()) + " ms");
        check("stale reads", audit.staleReads());
        check("wrong answers", audit.wrongReads());
    }

    private void wallets(WalletAudit audit) {
        heading("Wallets");
        row("writes acknowledged", audit.writesAcknowledged(), "");
        row("  found in the database", audit.writesFound(), "");
        row("writes refused", audit.writesRefused(), "");
        row("writes of unknown outcome", audit.writesUnknown(), "");
        check("writes lost", audit.writesLost());
        check("writes doubled or made up", audit.writesUnexpected());
    }

    private void heading(String title) {
        lines.add("").add(ansi.string("@|bold " + title + "|@"));
    }

    private void tier(String label, long count, ReadAudit audit) {
        row("  " + label, count, String.format(Locale.ROOT, "%4.1f%%", 100.0 * count / Math.max(1, audit.reads())));
    }

    private void check(String label, long violations) {
        row(label, violations, ansi.string(violations == 0 ? "@|green ok|@" : "@|bold,red BROKEN|@"));
    }

    private void row(String label, long count, String note) {
        row(label, number(count), note);
    }

    private void row(String label, String value, String note) {
        lines.add("  %-26s %11s  %s".formatted(label, value, note).stripTrailing());
    }

    private static String number(long count) {
        return String.format(Locale.ROOT, "%,d", count);
    }
}
