package dev.headpond.torture;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoDatabase;
import dev.headpond.BackingStore;
import dev.headpond.Headpond;
import dev.headpond.HeadpondException;
import dev.headpond.mongodb.MongoStore;
import dev.headpond.torture.Call.Structure;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.LongStream;

/** The program of a child JVM: runs the workload, and answers the commands of its {@link NodeProcess}. */
final class Node {
    static final Duration MAX_STALENESS = Duration.ofSeconds(1);
    /** Shorter than the default, so that the longer faults and the recovery hold run calls into their deadline. */
    static final Duration TIMEOUT = Duration.ofMillis(2500);

    static final String DATABASE = "torture";
    static final String OK = "ok";

    /** Enough keys to reach every master of a cluster. */
    private static final int PROBED_KEYS = 16;

    private static final Duration WITHOUT_FAILURE = Duration.ofMillis(200);

    enum Command {
        /** Is everything working? */
        PROBE,
        FLUSH,
        STOP
    }

    private final Headpond pond;
    private final List<Subject> subjects;
    private final Workload workload;
    private final long firstProbedKey;

    private Node(int id, long seed, String redisUri, String mongoUri, Duration idleTtl, Path journal) {
        MongoDatabase database = MongoClients.create(mongoUri).getDatabase(DATABASE);
        pond = Headpond.builder(redisUri)
                .maxStaleness(MAX_STALENESS)
                .timeout(TIMEOUT)
                .build();
        BackingStore store = MongoStore.of(database);
        subjects = List.of(
                new CacheSubject(
                        pond.cache(nameOf(Structure.CACHE), Long.class, Long.class)
                                .loadTimeout(TIMEOUT)
                                .build(),
                        database.getCollection(nameOf(Structure.CACHE))),
                new MapSubject(
                        Structure.WRITE_BEHIND,
                        pond.map(nameOf(Structure.WRITE_BEHIND), Long.class, Long.class)
                                .writeBehind(store)
                                .idleTtl(idleTtl)
                                .build()),
                new MapSubject(
                        Structure.WRITE_THROUGH,
                        pond.map(nameOf(Structure.WRITE_THROUGH), Long.class, Long.class)
                                .writeThrough(store)
                                .idleTtl(idleTtl)
                                .build()));
        // With a short idle TTL most reads reach the database, which cannot take as many.
        int readsPerTick = idleTtl.toSeconds() < 10 ? 4 : 20;
        workload = new Workload(
                subjects, new Journal(journal, id), new SplittableRandom(seed * 1_000_003 + id), readsPerTick);
        firstProbedKey = Subject.KEYS + (long) id * PROBED_KEYS;
    }

    /** Takes the node's number, the seed, the two servers' URIs, the idle TTL and the journal's file. */
    public static void main(String[] args) throws IOException {
        Node node = new Node(
                Integer.parseInt(args[0]),
                Long.parseLong(args[1]),
                args[2],
                args[3],
                Duration.parse(args[4]),
                Path.of(args[5]));
        // Loads the classes first, which on a busy machine can take longer than a deadline.
        node.answer(Command.PROBE);
        node.workload.start();
        BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line = commands.readLine(); line != null; line = commands.readLine()) {
            System.out.println(node.answer(Command.valueOf(line)));
        }
    }

    static String nameOf(Structure structure) {
        return structure.name().toLowerCase(Locale.ROOT);
    }

    private String answer(Command command) {
        try {
            return switch (command) {
                case PROBE -> probe();
                case FLUSH -> {
                    subjects.forEach(Subject::flush);
                    yield OK;
                }
                case STOP -> {
                    workload.stop();
                    yield OK;
                }
            };
        } catch (HeadpondException | CompletionException e) {
            return e.toString().replace('\n', ' ');
        }
    }

    private String probe() {
        CompletableFuture.allOf(subjects.stream()
                        .flatMap(subject -> LongStream.range(firstProbedKey, firstProbedKey + PROBED_KEYS)
                                .<CompletableFuture<?>>mapToObj(subject::probe))
                        .toArray(CompletableFuture<?>[]::new))
                .join();
        if (!pond.isRedisAvailable()) {
            return "it takes Redis for unavailable";
        }
        return workload.hasFailedWithin(WITHOUT_FAILURE) ? "its calls still fail" : OK;
    }
}
