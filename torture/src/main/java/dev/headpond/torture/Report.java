package dev.headpond.torture;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import dev.headpond.torture.Call.Op;
import dev.headpond.torture.Call.Outcome;
import dev.headpond.torture.Finding.Kind;
import dev.headpond.torture.Timeline.Episode;
import java.io.PrintWriter;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Prints a table by fault, and the history around the first violations. */
final class Report {
    private static final int VIOLATIONS_SHOWN = 6;
    private static final int NEIGHBOURS_SHOWN = 5;

    private static final class Row {
        long strikes;
        long calls;
        long refused;
        long unknown;
        long slowestRecovery;
        long excused;
        long violations;
    }

    private final List<Call> calls;
    private final Timeline timeline;
    private final List<Finding> findings;
    private final PrintWriter out;
    private final Map<String, Row> rows = new TreeMap<>();
    private final Row total = new Row();

    Report(List<Call> calls, Timeline timeline, List<Finding> findings, PrintWriter out) {
        this.calls = calls;
        this.timeline = timeline;
        this.findings = findings;
        this.out = out;
    }

    void print() {
        Set<List<Object>> shown = new HashSet<>();
        findings.stream()
                .filter(finding -> !finding.kind().isExcused())
                .filter(finding -> shown.add(List.of(
                        finding.kind(),
                        finding.call().structure(),
                        faultAt(finding.call().end()))))
                .limit(VIOLATIONS_SHOWN)
                .forEach(this::printHistory);
        tally();
        out.printf(
                "%n%-20s %7s %10s %9s %8s %11s %8s %11s%n",
                "fault", "strikes", "calls", "refused", "unknown", "recovery s", "excused", "violations");
        rows.forEach(this::printRow);
        printRow("total", total);
        out.println();
        Map<Kind, Long> counts = findings.stream().collect(groupingBy(Finding::kind, TreeMap::new, counting()));
        counts.forEach((kind, count) ->
                out.printf("%s %,d x %s%n", kind.isExcused() ? "Excused" : "VIOLATED", count, kind.meaning));
    }

    private void tally() {
        for (Episode episode : timeline.episodes()) {
            for (Row row : rowsAt(episode.struck())) {
                row.strikes++;
                row.slowestRecovery = Math.max(row.slowestRecovery, episode.recovered() - episode.ended());
            }
        }
        for (Call call : calls) {
            for (Row row : rowsAt(call.end())) {
                row.calls += call.op() == Op.AUDIT ? 0 : 1;
                row.refused += call.outcome() == Outcome.REFUSED ? 1 : 0;
                row.unknown += call.outcome() == Outcome.UNKNOWN ? 1 : 0;
            }
        }
        for (Finding finding : findings) {
            for (Row row : rowsAt(finding.call().end())) {
                row.excused += finding.kind().isExcused() ? 1 : 0;
                row.violations += finding.kind().isExcused() ? 0 : 1;
            }
        }
    }

    private List<Row> rowsAt(long time) {
        return List.of(rows.computeIfAbsent(faultAt(time), fault -> new Row()), total);
    }

    private String faultAt(long time) {
        return timeline.episodeAt(time)
                .map(episode -> episode.fault().toString())
                .orElse("(none yet)");
    }

    private void printRow(String name, Row row) {
        out.printf(
                "%-20s %7d %,10d %,9d %,8d %11.1f %,8d %,11d%n",
                name,
                row.strikes,
                row.calls,
                row.refused,
                row.unknown,
                row.slowestRecovery / 1e9,
                row.excused,
                row.violations);
    }

    private void printHistory(Finding finding) {
        Call culprit = finding.call();
        out.printf("%n%s%n%s key %d", finding.kind().meaning, culprit.structure(), culprit.key());
        timeline.episodeAt(culprit.end()).ifPresent(episode -> out.print(", after " + describe(episode, timeline)));
        out.printf("%n(! is the call, * the evidence; then start, end, node, call, outcome, value)%n");
        List<Call> history = calls.stream()
                .filter(call -> call.structure() == culprit.structure() && call.key() == culprit.key())
                .sorted(comparingLong(Call::start))
                .toList();
        List<Call> writes = history.stream().filter(Call::isWrite).toList();
        Stream.concat(Stream.of(culprit), finding.evidence().stream())
                .flatMap(call -> Stream.concat(around(call, history), around(call, writes)))
                .distinct()
                .sorted(comparingLong(Call::start))
                .forEach(call -> printCall(
                        call.equals(culprit) ? "!" : finding.evidence().contains(call) ? "*" : " ", call));
    }

    private static Stream<Call> around(Call centre, List<Call> history) {
        long earlier =
                history.stream().filter(call -> call.start() < centre.start()).count();
        return history.stream().skip(Math.max(0, earlier - NEIGHBOURS_SHOWN)).limit(2 * NEIGHBOURS_SHOWN);
    }

    private void printCall(String mark, Call call) {
        out.printf(
                "%s %9.4f %9.4f  %-8s %-15s %-8s %s%n",
                mark,
                timeline.seconds(call.start()),
                timeline.seconds(call.end()),
                call.op() == Op.AUDIT ? "database" : "node " + call.node(),
                call.op() + (call.async() ? " async" : ""),
                call.outcome(),
                call.value() == Call.NONE ? "-" : Long.toString(call.value()));
    }

    static String describe(Episode episode, Timeline timeline) {
        return "%s: struck at %.3f s, ended at %.3f, recovered at %.3f"
                .formatted(
                        episode.fault(),
                        timeline.seconds(episode.struck()),
                        timeline.seconds(episode.ended()),
                        timeline.seconds(episode.recovered()));
    }
}
