package dev.headpond.internal.map;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.headpond.DeadlineExceededException;
import dev.headpond.EncodingException;
import dev.headpond.OutcomeUnknownException;
import dev.headpond.internal.concurrent.Futures;
import dev.headpond.internal.concurrent.Timers;
import dev.headpond.internal.link.RedisKey;
import dev.headpond.internal.link.ScriptCall;
import dev.headpond.internal.read.Stored;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A run of writes to one key, folded into one round trip. An attempt computes the run's net effect, takes a place in the
 * backlog, and sends it: as it is if the run starts with a put, and else on condition that the entry it started from is
 * still there. Only an explicit "not applied" leads to another attempt, so nothing is applied twice.
 */
final class Fold<K, V> {
    private static final long NOT_YOUR_TURN = -3;
    private static final int LOSSES_BEFORE_RESERVING = 2;
    private static final Duration TURN_PAUSE = Duration.ofMillis(1);

    /** The link refuses a call a little before its deadline. */
    private static final long NEARLY_LATE = Timers.SWEEP.toNanos();

    private final Lane<K, V> lane;
    private final Lane.Run<V> run;
    private final Engine<K, V> engine;
    private final RedisKey key;
    private byte @Nullable [] token;
    private int losses;

    /** The entry to compute from, if one is known. */
    private byte @Nullable [] entry;

    /** Whether it was read after this run began, and so is more than a guess. */
    private boolean entryIsCurrent;

    /** The {@code guess} is what the run before left, if anything. */
    Fold(Lane<K, V> lane, Lane.Run<V> run, byte @Nullable [] guess) {
        this.entry = guess;
        this.lane = lane;
        this.run = run;
        this.engine = lane.engine;
        this.key = lane.key.redis();
    }

    void attempt() {
        List<Call<V>> calls = run.unfinished();
        if (calls.isEmpty()) {
            lane.finished(run);
            return;
        }
        Call<V> first = calls.get(0);
        Call<V> updater = firstUpdate(calls);
        byte[] basis = first.function == null ? null : entry;
        if (updater == null) {
            compute(calls, null);
        } else if (first.function == null || basis != null) {
            updater.executor.execute(() -> compute(calls, basis));
        } else {
            Futures.onDone(engine.readEntry(lane.key, first.executor, first.deadline), (current, failure) -> {
                if (failure == null) {
                    remember(current);
                    attempt();
                } else {
                    refuse(calls, failure);
                }
            });
        }
    }

    private @Nullable Call<V> firstUpdate(List<Call<V>> calls) {
        for (Call<V> call : calls) {
            if (call.function != null) {
                return call;
            }
        }
        return null;
    }

    private void remember(byte @Nullable [] current) {
        entry = current;
        entryIsCurrent = current != null;
    }

    private void compute(List<Call<V>> calls, byte @Nullable [] basis) {
        Effect<V> effect = Effect.of(calls, basis, engine.values);
        byte[] json = effect.json();
        if (json != null) {
            reserve(effect, json, basis);
        } else if (entryIsCurrent) {
            effect.finishCalls();
            lane.finished(run);
        } else {
            remember(null); // Every function threw, but perhaps only because the guess was out of date.
            attempt();
        }
    }

    private void reserve(Effect<V> effect, byte[] json, byte @Nullable [] basis) {
        long weight = engine.backlog.weigh(key, json);
        Futures.onDone(engine.reserve(key, weight, effect.deadline()), (reserved, failure) -> {
            if (failure != null) {
                refuse(effect.calls(), failure);
            } else if (lane.beginSending(effect.calls())) {
                ScriptCall call = script(json, basis, effect.deadline());
                Futures.onDone(call, (result, lost) -> {
                    if (result instanceof Long version && version > 0) {
                        applied(effect, call, new Write(key, lane.key.text(), version, json), weight);
                    } else {
                        engine.backlog.places.release(weight);
                        notApplied(effect.calls(), call, result, lost);
                    }
                });
                engine.node.redis().route(call); // Only now, so that the reply is dealt with on the I/O thread.
            } else {
                engine.backlog.places.release(weight);
                attempt();
            }
        });
    }

    private ScriptCall script(byte[] json, byte @Nullable [] basis, long deadline) {
        if (basis == null) {
            return new ScriptCall(Buckets.PUT, deadline, engine.buckets.keysOf(key), json);
        }
        Buckets.Bucket bucket = engine.buckets.of(key);
        RedisKey turn = bucket.turnPrefix().plus(lane.key.text().getBytes(UTF_8));
        byte[] mine = token == null ? Stored.newToken() : token;
        token = mine;
        // The turn must outlast this node's round trip, however slow, so it doubles with each loss.
        long turnMillis = losses < LOSSES_BEFORE_RESERVING ? 0 : 5L << Math.min(losses, 7);
        return new ScriptCall(
                Buckets.UPDATE,
                deadline,
                List.of(key, bucket.marker(), bucket.dirty(), turn),
                Arrays.copyOf(basis, Stored.BODY_AT),
                json,
                mine,
                ScriptCall.number(turnMillis));
    }

    /** Runs on the I/O thread in wire order, so the write is in the backlog before any later sign of lost data. */
    private void applied(Effect<V> effect, ScriptCall call, Write write, long weight) {
        engine.node.redis().watches().fire(key);
        CompletableFuture<Void> stored = engine.backlog.add(write, weight);
        CompletableFuture<Void> safe = engine.settings.writesThrough() ? stored.copy() : call.replicated();
        engine.node.timers().atDeadline(safe, effect.deadline(), () -> safe.completeExceptionally(engine.storeLate()));
        Futures.onDone(safe, (unused, failure) -> {
            if (engine.settings.writesThrough()) {
                engine.node.redis().watches().fire(key); // Without Redis, a read may have loaded the old row meanwhile.
            }
            if (failure == null) {
                effect.finishCalls();
            } else {
                OutcomeUnknownException unknown = new OutcomeUnknownException(
                        "Redis has the write to " + engine.settings.name() + " and this node goes on storing it, but it"
                                + " is not yet safe: " + failure.getMessage(),
                        failure);
                effect.calls().forEach(each -> each.fail(unknown));
            }
        });
        lane.finished(run, () -> Write.entry(call.timeline(), write.version(), write.json()));
    }

    private void notApplied(
            List<Call<V>> calls, ScriptCall call, @Nullable Object result, @Nullable Throwable failure) {
        if (failure instanceof OutcomeUnknownException) {
            engine.node.redis().watches().fire(key);
            calls.forEach(each -> each.fail(failure));
        }
        lane.endSending();
        if (failure != null) {
            refuse(calls, failure);
        } else if (result instanceof byte[] current) {
            losses++;
            remember(Stored.isAnswer(current) && Stored.isOn(call.timeline(), current) ? current : null);
            attempt();
        } else if (Long.valueOf(Buckets.NEWER_FORMAT).equals(result)) {
            refuse(calls, engine.buckets.newerFormat());
        } else {
            boolean turn = Long.valueOf(NOT_YOUR_TURN).equals(result);
            losses += turn ? 1 : 0;
            remember(null);
            Futures.onDone(
                    turn ? engine.node.timers().after(TURN_PAUSE) : engine.recovery.afterHold(),
                    (unused, never) -> attempt());
        }
    }

    /** Fails the calls that the failure concerns, and tries again with the others. */
    private void refuse(List<Call<V>> calls, Throwable failure) {
        if (failure instanceof DeadlineExceededException) {
            long cutoff = calls.get(0).deadline + NEARLY_LATE;
            calls.stream().filter(call -> call.deadline - cutoff < 0).forEach(call -> call.fail(failure));
        } else if (failure instanceof EncodingException) {
            // The entry cannot be read. A put that follows needs no reading, and may be what repairs it.
            calls.get(0).fail(failure);
            calls.stream().takeWhile(call -> call.function != null).forEach(call -> call.fail(failure));
        } else {
            calls.forEach(call -> call.fail(failure));
        }
        // Not on this stack: while Redis is down, each run fails at once and the next is already waiting.
        engine.node.workers().callbacks().execute(this::attempt);
    }
}
