package dev.headpond.torture;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** What was done to the system, and when. */
final class Timeline {
    record Span(long from, long to) {
        boolean overlaps(long start, long end) {
            return start <= to && from <= end;
        }
    }

    /** One fault, from when it struck until every node had recovered. */
    record Episode(Fault fault, long struck, long ended, long recovered) {}

    private record Pause(int node, Span span) {}

    private final long origin;
    private final NavigableMap<Long, Episode> episodes = new TreeMap<>();
    private final List<Pause> pauses = new ArrayList<>();
    private final List<Span> splits = new ArrayList<>();

    Timeline(long origin) {
        this.origin = origin;
    }

    void add(Episode episode) {
        episodes.put(episode.struck(), episode);
    }

    void addPause(int node, Span span) {
        pauses.add(new Pause(node, span));
    }

    /** Records a time in which a deposed master may have accepted writes. */
    void addSplit(Span span) {
        splits.add(span);
    }

    Collection<Episode> episodes() {
        return episodes.values();
    }

    /** The last fault to have struck by then. */
    Optional<Episode> episodeAt(long time) {
        return Optional.ofNullable(episodes.floorEntry(time)).map(entry -> entry.getValue());
    }

    /** When a write can no longer take effect. One with an unknown outcome may be in flight until the next recovery. */
    long settled(Call write) {
        if (write.isOk()) {
            return write.end();
        }
        return episodes().stream()
                .mapToLong(Episode::recovered)
                .filter(recovered -> recovered >= write.end())
                .findFirst()
                .orElse(Long.MAX_VALUE);
    }

    long pausedNanos(Call call) {
        return pauses.stream()
                .filter(pause -> pause.node() == call.node())
                .map(Pause::span)
                .mapToLong(span -> Math.max(0, Math.min(span.to(), call.end()) - Math.max(span.from(), call.start())))
                .sum();
    }

    boolean wasSplit(long from, long to) {
        return splits.stream().anyMatch(split -> split.overlaps(from, to));
    }

    double seconds(long time) {
        return (time - origin) / 1e9;
    }
}
