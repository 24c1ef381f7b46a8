package dev.headpond.internal.read;

import dev.headpond.internal.link.Moment;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One key's trip to the database, which other reads on this node may join. It completes with null if its owner gave it
 * up, and then they start over.
 */
final class Load<K, V> extends CompletableFuture<Load.@Nullable Result<V>> {
    final Lookup<K, V> owner;
    final Generation generation;

    /** When the read that led to it began. What it finds is at least as new as that. */
    final Moment began;

    /** The lease that it fills, or null if it fills nothing. */
    final byte @Nullable [] lease;

    /** Without a lease: how long what it finds may be shared. */
    final @Nullable Freshness freshness;

    /** The thread inside the loader, while there is one. */
    volatile @Nullable Thread runner;

    /** Whether other keys are loaded with it, so that a failure may be none of its doing. */
    volatile boolean inBulk;

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Result<V>(Entry<V> entry, byte[] stored) {}

    Load(
            Lookup<K, V> owner,
            Generation generation,
            Moment began,
            byte @Nullable [] lease,
            @Nullable Freshness freshness) {
        this.owner = owner;
        this.generation = generation;
        this.began = began;
        this.lease = lease;
        this.freshness = freshness;
    }

    Key<K> key() {
        return owner.key;
    }
}
