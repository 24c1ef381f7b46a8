package dev.headpond.torture;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.groupingBy;

import dev.headpond.torture.Call.Op;
import dev.headpond.torture.Call.Outcome;
import dev.headpond.torture.Finding.Kind;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** Checks a history against the guarantees. */
final class Checker {
    /** How late a busy machine may wake a thread whose deadline has passed. */
    static final Duration SCHEDULING_ALLOWANCE = Duration.ofMillis(500);

    private Checker() {}

    /** Returns what it found, earliest first. */
    static List<Finding> check(List<Call> calls, Timeline timeline) {
        Stream<Finding> byKey = calls.stream()
                .sorted(comparingLong(Call::start))
                .collect(groupingBy(call -> List.of(call.structure(), call.key())))
                .values()
                .stream()
                .flatMap(history ->
                        isCounter(history) ? CounterCheck.of(history, timeline) : RegisterCheck.of(history, timeline));
        Stream<Finding> late = calls.stream()
                .filter(call -> isLate(call, timeline))
                .map(call -> new Finding(Kind.MISSED_DEADLINE, call));
        Stream<Finding> crashed = calls.stream()
                .filter(call -> call.outcome() == Outcome.CRASHED)
                .map(call -> new Finding(Kind.UNEXPECTED_EXCEPTION, call));
        return Stream.of(byKey, late, crashed)
                .flatMap(findings -> findings)
                .sorted(comparingLong(finding -> finding.call().start()))
                .toList();
    }

    private static boolean isCounter(List<Call> history) {
        return history.stream().anyMatch(call -> call.op() == Op.INCREMENT);
    }

    private static boolean isLate(Call call, Timeline timeline) {
        long overrun = call.end() - call.start() - Node.TIMEOUT.toNanos() - SCHEDULING_ALLOWANCE.toNanos();
        return call.op() != Op.AUDIT && overrun > 0 && overrun > call.userNanos() + timeline.pausedNanos(call);
    }
}
