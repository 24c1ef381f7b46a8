package dev.headpond.bench;

import dev.headpond.bench.harness.Spread;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** The scores of a row. */
record Result(Row row, List<Score> scores) {
    /** Headpond beside the peer that its goal is held against. */
    record Comparison(Score headpond, Score peer) {
        Spread ratio() {
            return headpond.ratioTo(peer);
        }
    }

    Optional<Score> headpond() {
        return scores.stream().filter(score -> score.contender().isHeadpond()).findFirst();
    }

    /** Empty unless both sides ran. */
    Optional<Comparison> comparison() {
        String named = row.goal().peer();
        return scores.stream()
                .filter(score -> !score.contender().isHeadpond())
                .filter(score -> named == null || score.contender().name().equals(named))
                .max(Comparator.comparingDouble(Score::perSecond))
                .flatMap(peer -> headpond().map(headpond -> new Comparison(headpond, peer)));
    }
}
