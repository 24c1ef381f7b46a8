package dev.headpond.internal.cache;

import dev.headpond.internal.concurrent.Futures;
import dev.headpond.internal.link.Redis;
import dev.headpond.internal.link.RedisKey;
import dev.headpond.internal.link.Script;
import dev.headpond.internal.link.ScriptCall;
import dev.headpond.internal.read.Stored;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * One writer's fence around some keys. While it stands, readers load without filling, so if the writer dies between its
 * commit and its invalidation, nothing stale is cached. Taking it down removes any value or lease, even if the fence
 * itself has gone; so taking down a fence that was never put up is a plain invalidation.
 */
final class Fence {
    /** How long a fence outlives its writer, whose last statement may still commit. */
    static final Duration LIFE = Duration.ofSeconds(10);

    private static final Script SCRIPT = Script.of(Fence.class, "fence.lua");

    final List<RedisKey> keys;
    final long created = System.nanoTime();

    private final Redis redis;
    private final byte[] token;

    Fence(Redis redis, List<RedisKey> keys) {
        this(redis, keys, Stored.newToken());
    }

    private Fence(Redis redis, List<RedisKey> keys, byte[] token) {
        this.redis = redis;
        this.keys = keys;
        this.token = token;
    }

    /** Returns the part of this fence that is around one key. */
    Fence around(RedisKey key) {
        return new Fence(redis, List.of(key), token);
    }

    /** Puts the fence up, or renews it. */
    CompletableFuture<Void> putUp(long deadline) {
        return hold(LIFE.toMillis(), deadline);
    }

    CompletableFuture<Void> takeDown(long deadline) {
        return hold(0, deadline);
    }

    /** The push for a node's own write comes after the reply, too late for a caller who reads straight away. */
    private CompletableFuture<Void> hold(long millis, long deadline) {
        List<ScriptCall> calls = new ArrayList<>(keys.size());
        for (RedisKey key : keys) {
            calls.add(redis.submit(new ScriptCall(SCRIPT, deadline, List.of(key), token, ScriptCall.number(millis))));
        }
        return Futures.all(calls).whenComplete((unused, failure) -> forgetLocally());
    }

    void forgetLocally() {
        keys.forEach(redis.watches()::fire);
    }
}
