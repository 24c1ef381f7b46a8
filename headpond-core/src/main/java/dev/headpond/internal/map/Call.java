package dev.headpond.internal.map;

import dev.headpond.internal.concurrent.Futures;
import dev.headpond.internal.concurrent.Permits;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One call waiting in a key's {@link Lane}: a read if it has neither JSON nor a function. */
final class Call<V> {
    final CompletableFuture<@Nullable V> result = new CompletableFuture<>();

    /** For a put, the value; for a removal, empty. */
    final byte @Nullable [] json;

    final @Nullable Function<? super @Nullable V, ? extends V> function;

    /** Where the user's code may run for this call, and where it completes. */
    final Executor executor;

    final long deadline;

    private final Permits admitted;
    private final AtomicBoolean finished = new AtomicBoolean();

    Call(
            byte @Nullable [] json,
            @Nullable Function<? super @Nullable V, ? extends V> function,
            Executor executor,
            long deadline,
            Permits admitted) {
        this.json = json;
        this.function = function;
        this.executor = executor;
        this.deadline = deadline;
        this.admitted = admitted;
    }

    long weight() {
        return 512L + (json == null ? 0 : json.length);
    }

    boolean isRead() {
        return json == null && function == null;
    }

    boolean isFinished() {
        return finished.get();
    }

    /** Only the first outcome counts. */
    void finish(@Nullable V value, @Nullable Throwable failure) {
        if (finished.compareAndSet(false, true)) {
            admitted.release(weight());
            executor.execute(() -> Futures.settle(result, value, failure));
        }
    }

    void fail(Throwable failure) {
        finish(null, failure);
    }
}
