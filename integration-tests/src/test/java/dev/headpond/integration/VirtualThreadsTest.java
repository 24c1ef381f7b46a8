package dev.headpond.integration;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.headpond.Headpond;
import dev.headpond.TieredCache;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import jdk.jfr.consumer.RecordingStream;
import org.junit.jupiter.api.Test;

/** Runs on a JDK with virtual threads: this one, or one installed beside it. */
public class VirtualThreadsTest extends Trial {

    @Test
    void waitingLoadersDoNotPinTheirCarriers() throws Exception {
        Optional<Path> jdk = newerJdk();
        assumeTrue(jdk.isPresent() || "true".equals(System.getenv("CI")), "Install Java 21 or later beside this JDK.");
        Process child = new ProcessBuilder(
                        jdk.orElseThrow().resolve("bin/java").toString(),
                        "-Djdk.virtualThreadScheduler.parallelism=2",
                        "-Djdk.virtualThreadScheduler.maxPoolSize=2",
                        "-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
                        "-cp",
                        System.getProperty("java.class.path"),
                        VirtualThreadsTest.class.getName(),
                        redisUri())
                .redirectErrorStream(true)
                .start();
        own(child::destroyForcibly);

        assertThat(new String(child.getInputStream().readAllBytes(), UTF_8))
                .contains("64 waited at once, 200 loaded, 0 pinned");
    }

    private static Optional<Path> newerJdk() throws IOException {
        try (Stream<Path> beside =
                Files.list(Path.of(System.getProperty("java.home")).getParent())) {
            return beside.filter(home -> release(home).matches("(?s).*JAVA_VERSION=\"(2[1-9]|[3-9]\\d).*"))
                    .findFirst();
        }
    }

    private static String release(Path home) {
        try {
            return Files.readString(home.resolve("release"));
        } catch (IOException notAJdk) {
            return "";
        }
    }

    public static void main(String[] args) throws Exception {
        ExecutorService virtual = (ExecutorService)
                Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        CountDownLatch open = new CountDownLatch(1);
        AtomicInteger waiting = new AtomicInteger();
        AtomicInteger pinned = new AtomicInteger();
        try (Headpond pond = Headpond.connect(args[0]);
                RecordingStream events = new RecordingStream()) {
            TieredCache<Integer, Integer> cache = pond.cache("numbers", Integer.class, Integer.class)
                    .loader(n -> {
                        waiting.incrementAndGet();
                        pass(open);
                        return n;
                    })
                    .build();
            // Loading classes pins too, so the same path is walked first.
            joinAll(together(100, n -> cache.get(-1 - n / 2, key -> key)));
            events.enable("jdk.VirtualThreadPinned").withThreshold(Duration.ofMillis(20));
            events.onEvent("jdk.VirtualThreadPinned", event -> {
                if (event.getStackTrace().getFrames().stream()
                        .noneMatch(frame -> frame.getMethod().getName().matches("loadClass|<clinit>|linkCallSite"))) {
                    pinned.incrementAndGet();
                }
            });
            events.startAsync();

            List<CompletableFuture<Integer>> reads = IntStream.range(0, 200)
                    .mapToObj(n -> CompletableFuture.supplyAsync(() -> cache.get(n), virtual))
                    .toList();
            eventually().until(() -> waiting.get() >= 64);
            int atOnce = waiting.get();
            open.countDown();
            int loaded = joinAll(reads).size();
            RecordingStream.class.getMethod("stop").invoke(events);
            System.out.printf("%d waited at once, %d loaded, %d pinned%n", atOnce, loaded, pinned.get());
        }
    }
}
