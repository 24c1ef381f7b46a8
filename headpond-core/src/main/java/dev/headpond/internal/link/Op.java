package dev.headpond.internal.link;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One caller's share of a Redis command. It completes by its deadline, usually on the I/O thread, so whatever depends on
 * it directly must be quick and must not be the user's code.
 */
public abstract class Op<T> extends CompletableFuture<T> implements Combiner.Item {
    /** Roughly the objects around an operation's bytes. */
    static final int OVERHEAD = 256;

    final RedisKey key;
    final long deadline;

    /** Set once the key's slot is seen to be migrating, when Redis refuses commands with keys on both sides. */
    boolean alone;

    /** Set while following an ASK redirect. */
    boolean asking;

    /** The batch that owes the operation a reply. */
    @Nullable
    Batch sentIn;

    Op(RedisKey key, long deadline) {
        this.key = key;
        this.deadline = deadline;
    }

    /** Fails an operation that was sent and will not be answered. */
    abstract void abandon(String reason);
}
