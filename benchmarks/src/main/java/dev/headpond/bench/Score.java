package dev.headpond.bench;

import dev.headpond.bench.harness.Round;
import dev.headpond.bench.harness.Spread;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** One contender's timed rounds in a row. Every figure is the median over them. */
final class Score {
    private final Contender contender;
    private final List<Timed> rounds = new ArrayList<>();

    private record Timed(Round round, double redisCpuSeconds) {}

    Score(Contender contender) {
        this.contender = contender;
    }

    void add(Round round, double redisCpuSeconds) {
        rounds.add(new Timed(round, redisCpuSeconds));
    }

    Contender contender() {
        return contender;
    }

    double perSecond() {
        return median(timed -> timed.round().perSecond());
    }

    double p99Micros() {
        return median(timed -> timed.round().p99Nanos() / 1e3);
    }

    double redisCpuMicrosPerOperation() {
        return median(timed -> timed.redisCpuSeconds() * 1e6 / timed.round().operations());
    }

    double bytesPerOperation() {
        return median(
                timed -> (double) timed.round().allocatedBytes() / timed.round().operations());
    }

    /** Compares the rates round by round, because neighbouring turns ran under the most similar conditions. */
    Spread ratioTo(Score other) {
        return Spread.of(IntStream.range(0, rounds.size())
                .mapToDouble(i -> rounds.get(i).round().perSecond()
                        / other.rounds.get(i).round().perSecond()));
    }

    private double median(ToDoubleFunction<Timed> figure) {
        return Spread.of(rounds.stream().mapToDouble(figure)).median();
    }
}
