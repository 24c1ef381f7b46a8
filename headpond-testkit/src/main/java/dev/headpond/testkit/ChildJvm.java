package dev.headpond.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.io.BufferedReader;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/**
 * Another JVM on this one's class path, which cannot outlive it. The two talk in lines over the child's standard input
 * and output, and share standard error.
 */
public final class ChildJvm implements AutoCloseable {
    private static final int MAX_UNREAD_LINES = 100_000;
    private static final long POLL_NANOS = Duration.ofMillis(20).toNanos();

    private final OwnedProcess child;
    private final BlockingQueue<String> lines = new LinkedBlockingQueue<>(MAX_UNREAD_LINES);
    private final Thread reader;

    private ChildJvm(List<String> command) {
        child = new OwnedProcess(new ProcessBuilder(command).redirectError(Redirect.INHERIT));
        reader = Daemons.start("child-output", () -> {
            try (BufferedReader output = child.process().inputReader(UTF_8)) {
                for (String line = output.readLine(); line != null; line = output.readLine()) {
                    lines.put(line);
                }
            }
        });
    }

    public static ChildJvm start(Class<?> main, List<String> jvmOptions, String... args) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of("-cp", System.getProperty("java.class.path")));
        command.addAll(List.of("-Dfile.encoding=UTF-8", "-Dstdout.encoding=UTF-8"));
        command.addAll(jvmOptions);
        command.add(main.getName());
        command.addAll(List.of(args));
        return new ChildJvm(command);
    }

    /** Writes a line to the child's standard input. */
    public synchronized void send(String line) {
        Unchecked.run(() -> {
            child.process().getOutputStream().write((line + "\n").getBytes(UTF_8));
            child.process().getOutputStream().flush();
        });
    }

    /** The next line of output. Throws if none comes in time, or if the child has ended and all were read. */
    public String readLine(Duration timeout) {
        return pollLine(timeout)
                .orElseThrow(() -> new IllegalStateException(
                        reader.isAlive()
                                ? "The child JVM printed no line within " + timeout.toMillis() + " ms"
                                : "The child JVM ended with status " + awaitExit(timeout)));
    }

    /** Like {@link #readLine}, but empty where that throws. Lines printed before a kill can still be read. */
    public Optional<String> pollLine(Duration timeout) {
        long deadline = System.nanoTime() + timeout.toNanos();
        while (true) {
            long wait = reader.isAlive() ? Math.min(POLL_NANOS, deadline - System.nanoTime()) : 0;
            Optional<String> line = Unchecked.get(() -> Optional.ofNullable(lines.poll(wait, NANOSECONDS)));
            if (line.isPresent() || wait <= 0) {
                return line;
            }
        }
    }

    /** Sends SIGKILL. */
    public void kill() {
        child.kill();
    }

    /** Sends SIGSTOP, which to the child is like a long garbage collection. */
    public void pause() {
        child.pause();
    }

    public void resume() {
        child.resume();
    }

    public boolean isAlive() {
        return child.process().isAlive();
    }

    /** Waits for the child to end, and returns its exit status. */
    public int awaitExit(Duration timeout) {
        if (!Unchecked.get(() -> child.process().waitFor(timeout.toNanos(), NANOSECONDS))) {
            throw new IllegalStateException("The child JVM did not end within " + timeout.toMillis() + " ms");
        }
        return child.process().exitValue();
    }

    @Override
    public void close() {
        kill();
        reader.interrupt();
    }
}
