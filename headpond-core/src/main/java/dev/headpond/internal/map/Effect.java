package dev.headpond.internal.map;

import dev.headpond.internal.codec.ValueCodec;
import dev.headpond.internal.concurrent.Timers;
import dev.headpond.internal.read.Stored;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a run of writes comes to, and what each of its callers is told if that is applied. A function that throws fails
 * its own call only, and leaves no trace, even if it changed the object that it was given.
 *
 * @param json the key's next value, empty for a removal, or null if every function threw
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Effect<V>(List<Call<V>> calls, List<Outcome<V>> outcomes, byte @Nullable [] json) {

    record Outcome<V>(@Nullable V value, @Nullable Throwable failure) {}

    /** Runs the functions, starting from the {@code basis} entry, which a run that starts with a put has no need of. */
    static <V> Effect<V> of(List<Call<V>> calls, byte @Nullable [] basis, ValueCodec<V> codec) {
        List<Outcome<V>> outcomes = new ArrayList<>(calls.size());
        byte[] json = basis == null ? Write.REMOVAL : Arrays.copyOfRange(basis, Stored.BODY_AT, basis.length);
        boolean changed = false;
        V shared = null;
        for (Call<V> call : calls) {
            Function<? super @Nullable V, ? extends V> function = call.function;
            try {
                V next = null;
                if (function == null) {
                    json = Objects.requireNonNull(call.json);
                } else {
                    next = function.apply(shared != null || json.length == 0 ? shared : codec.decode(json, 0));
                    json = codec.encode(next);
                }
                shared = next != null && codec.isShareable(next) ? next : null;
                changed = true;
                outcomes.add(new Outcome<>(next, null));
            } catch (Throwable failure) {
                outcomes.add(new Outcome<>(null, failure));
            }
        }
        return new Effect<>(calls, outcomes, changed ? json : null);
    }

    long deadline() {
        long earliest = calls.get(0).deadline;
        for (Call<V> call : calls) {
            earliest = Timers.earlier(earliest, call.deadline);
        }
        return earliest;
    }

    void finishCalls() {
        for (int i = 0; i < calls.size(); i++) {
            calls.get(i).finish(outcomes.get(i).value, outcomes.get(i).failure);
        }
    }
}
