package dev.headpond.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.PrintStream;

/** A node's standard output. Thread-safe. */
final class Outbox {
    private final PrintStream out = new PrintStream(new BufferedOutputStream(System.out), false, UTF_8);

    /** Buffers a message until the next {@link #send}. */
    void add(Message message) {
        out.println(message.toLine());
    }

    /** Hands a message to the operating system, where it outlives a SIGKILL. */
    void send(Message message) {
        add(message);
        out.flush();
    }
}
