package dev.headpond.cli.demo;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lists its deposits by id. In a mere balance, a lost deposit and a doubled one could cancel out. */
record Wallet(List<Long> deposits) {

    static Wallet plus(@Nullable Wallet old, long deposit) {
        List<Long> earlier = old == null ? List.of() : old.deposits();
        return new Wallet(Stream.concat(earlier.stream(), Stream.of(deposit)).toList());
    }
}
