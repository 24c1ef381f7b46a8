package dev.headpond.internal.link;

import java.util.List;

/** Which master serves which slots. Without a cluster, one serves them all. */
record Layout(boolean clustered, List<Range> ranges) {

    record Range(int first, int last, Address master) {}

    static Layout single(Address master) {
        return new Layout(false, List.of(new Range(0, RedisKey.SLOTS - 1, master)));
    }
}
