package dev.headpond.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;

/** Keeps checked exceptions out of the kit's API. */
final class Unchecked {
    interface Call<T> {
        T call() throws IOException, InterruptedException;
    }

    interface Action {
        void run() throws IOException, InterruptedException;
    }

    private Unchecked() {}

    static <T> T get(Call<T> call) {
        try {
            return call.call();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted", e);
        }
    }

    static void run(Action action) {
        get(() -> {
            action.run();
            return true;
        });
    }
}
