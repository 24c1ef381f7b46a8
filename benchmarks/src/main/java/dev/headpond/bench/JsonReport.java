package dev.headpond.bench;

import dev.headpond.bench.harness.Spread;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.json.JsonMapper;

/** Writes results as a list with an object for each row. A figure that was not measured is null. */
final class JsonReport {
    private static final JsonMapper JSON = JsonMapper.builder()
            .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
            .enable(SerializationFeature.INDENT_OUTPUT)
            .build();

    private record Line(
            String row,
            String work,
            @Nullable Double headpond,
            @Nullable Double peer,
            @Nullable String peerName,
            @Nullable Double ratio,
            @Nullable Double ratioMin,
            @Nullable Double ratioMax,
            double goal,
            List<Figures> contenders) {}

    private record Figures(
            String name,
            double perSecond,
            double p99Micros,
            double redisCpuMicrosPerOp,
            double bytesPerOp,
            String offersLess) {}

    private JsonReport() {}

    static String of(List<Result> results) {
        return JSON.writeValueAsString(results.stream().map(JsonReport::line).toList()) + "\n";
    }

    private static Line line(Result result) {
        Optional<Score> peer = result.comparison().map(Result.Comparison::peer);
        Optional<Spread> ratio = result.comparison().map(Result.Comparison::ratio);
        return new Line(
                result.row().name(),
                result.row().work(),
                result.headpond().map(Score::perSecond).orElse(null),
                peer.map(Score::perSecond).orElse(null),
                peer.map(score -> score.contender().name()).orElse(null),
                ratio.map(Spread::median).orElse(null),
                ratio.map(Spread::min).orElse(null),
                ratio.map(Spread::max).orElse(null),
                result.row().goal().ratio(),
                result.scores().stream().map(JsonReport::figures).toList());
    }

    private static Figures figures(Score score) {
        return new Figures(
                score.contender().name(),
                score.perSecond(),
                score.p99Micros(),
                score.redisCpuMicrosPerOperation(),
                score.bytesPerOperation(),
                score.contender().offersLess());
    }
}
