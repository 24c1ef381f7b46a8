package dev.headpond.testkit;

import java.io.IOException;

/** Threads that serve a socket or a pipe, and end with it. */
final class Daemons {
    private Daemons() {}

    static Thread start(String name, Unchecked.Action work) {
        Thread thread = new Thread(
                () -> {
                    try {
                        work.run();
                    } catch (IOException | InterruptedException closed) {
                        // Closing the stream or interrupting the thread is how its owner ends it.
                    }
                },
                "testkit-" + name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }
}
