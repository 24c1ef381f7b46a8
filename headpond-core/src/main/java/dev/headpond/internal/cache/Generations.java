package dev.headpond.internal.cache;

import dev.headpond.internal.Node;
import dev.headpond.internal.link.Fetch;
import dev.headpond.internal.link.Moment;
import dev.headpond.internal.link.Redis;
import dev.headpond.internal.link.RedisKey;
import dev.headpond.internal.link.Script;
import dev.headpond.internal.link.ScriptCall;
import dev.headpond.internal.read.Freshness;
import dev.headpond.internal.read.Generation;
import dev.headpond.internal.read.Source;
import dev.headpond.internal.read.Stored;
import dev.headpond.internal.read.Swap;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A cache's generation: a random token under a key of its own, which entries are stamped with before their load begins.
 * Clearing the cache deletes the key. Whoever finds it missing, or from another timeline, puts a new token there.
 */
final class Generations {
    private static final Script DELETE = Script.of(Generations.class, "delete.lua");
    private static final long FOREVER = Duration.ofDays(3_650).toNanos();

    private final Node node;
    private final Redis redis;
    private final RedisKey key;
    private volatile @Nullable Known known;

    private record Known(Freshness freshness, CompletableFuture<Generation> generation) {}

    Generations(Node node, String name) {
        this.node = node;
        this.redis = node.redis();
        this.key = node.key(name, "{}generation");
    }

    /** Never fails: without Redis the generation is unusable, and lasts only until this node clears the cache. */
    CompletableFuture<Generation> current(long deadline) {
        Known last = known;
        if (last != null && last.freshness.holds(System.nanoTime())) {
            return last.generation;
        }
        return fetch(deadline).exceptionally(failure -> unusable());
    }

    CompletableFuture<?> replace(long deadline) {
        return redis.submit(new ScriptCall(DELETE, deadline, List.of(key)))
                .whenComplete((deleted, failure) -> forgetLocally());
    }

    /** Voids all of this node's L1 entries of the cache. */
    void forgetLocally() {
        redis.watches().fire(key);
    }

    private CompletableFuture<Generation> fetch(long deadline) {
        return redis.submit(new Fetch(key, deadline, Stored.BODY_AT, stored -> true))
                .thenCompose(reply -> {
                    byte[] stored = reply.stored();
                    Moment at = reply.at();
                    if (stored == null
                            || Stored.kind(stored) != Stored.GENERATION
                            || !Stored.isOn(at.timeline(), stored)) {
                        return Stored.isNewerFormat(stored)
                                ? CompletableFuture.completedFuture(unusable())
                                : create(stored, at, deadline);
                    }
                    long life = at.trust() == null ? node.maxStaleness().toNanos() : FOREVER;
                    Freshness freshness = new Freshness(reply.requiredWatch(), at.nanos() + life, at.trust(), null);
                    Known found = new Known(
                            freshness,
                            CompletableFuture.completedFuture(new Generation(Stored.stamp(stored), freshness, true)));
                    known = found;
                    return found.generation;
                });
    }

    private CompletableFuture<Generation> create(byte @Nullable [] seen, Moment at, long deadline) {
        byte[] fresh = Stored.of(Stored.GENERATION, at.timeline(), Stored.newToken());
        return Swap.run(redis, key, seen, fresh, 0, deadline)
                .thenCompose(grant -> grant == Source.Grant.REFUSED
                        ? CompletableFuture.completedFuture(unusable())
                        : fetch(deadline));
    }

    private Generation unusable() {
        return new Generation(
                null, new Freshness(redis.watches().open(key), System.nanoTime() + FOREVER, null, null), false);
    }
}
