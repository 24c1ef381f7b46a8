package dev.headpond.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoDatabase;
import dev.headpond.testkit.MongoServer;
import dev.headpond.testkit.RedisServer;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class DemoTest {
    private static final int REQUESTS = 3_000;

    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();

    @TempDir
    Path folder;

    @Test
    void onItsOwnServersTheAuditHoldsThroughBothFaults() throws IOException {
        int status = run("demo", "--seconds", "2", "--trace", trace());

        assertThat(status).as("%s%s", err, out).isZero();
        assertThat(err.toString()).containsSubsequence("Killing Redis", "Killed node 2", "100%");
        assertThat(out.toString()).containsPattern("reads +3,000").contains("Every guarantee held");
        assertThat(ProcessHandle.current().descendants().flatMap(process -> process.info().command().stream()))
                .noneMatch(command -> command.endsWith("java") || command.contains("redis"));
    }

    @Test
    void onTheUsersServersItLeavesOnlyWhatWasThere() throws IOException {
        try (RedisServer redis = RedisServer.start();
                MongoServer mongo = MongoServer.start();
                MongoClient client = MongoClients.create(mongo.uri())) {
            redis.call("SET", "mine", "1");
            MongoDatabase database = client.getDatabase("shop");
            database.createCollection("wallets");
            String store = mongo.uri() + "/shop";

            int status =
                    run("demo", "--json", "--seconds=2", "--trace", trace(), "--redis", redis.uri(), "--store", store);

            assertThat(status).as("%s%s", err, out).isZero();
            assertThat(err.toString()).isEmpty();
            JsonNode audit = new JsonMapper().readTree(out.toString());
            assertThat(audit.required("reads").asInt()).isEqualTo(REQUESTS);
            assertThat(audit.required("stale_reads").asInt()).isZero();
            assertThat(audit.required("writes_acknowledged").asInt()).isPositive();
            assertThat(audit.required("writes_lost").asInt()).isZero();
            assertThat(redis.call("KEYS", "*")).isEqualTo(List.of("mine"));
            assertThat(database.listCollectionNames()).containsExactly("wallets");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''                                                      | Missing required subcommand
            demo --bogus                                            | Unknown option
            demo --seconds soon                                     | is not an int
            demo --seconds 0                                        | --seconds must be from 1
            demo --trace absent.txt                                 | absent.txt: no such file
            demo redis://:hunter2@STOPPED                           | Unmatched argument
            demo --redis http://:hunter2@STOPPED                    | Cannot use --redis
            demo --redis redis://:hunter2@STOPPED                   | Cannot reach Redis
            demo --store jdbc:postgresql://STOPPED?password=hunter2 | --store must start with
            demo --store jdbc:h2:tcp://STOPPED/db;PASSWORD=hunter2  | Cannot connect to the H2 database
            demo --store jdbc:h2:relative;PASSWORD=hunter2          | Cannot open the H2 database
            demo --store mongodb://                                 | not a valid MongoDB URL
            demo --store mongodb://me:hunter2@STOPPED/?serverSelectionTimeoutMS=100 | Cannot reach MongoDB
            """)
    void aMistakeGetsOneLineWithoutThePassword(String arguments, String expected) {
        try (RedisServer stopped = RedisServer.start()) {
            stopped.kill();
            String line = arguments.replace("STOPPED", "127.0.0.1:" + stopped.port());

            assertThat(run(line.isEmpty() ? new String[0] : line.split(" "))).isEqualTo(2);
        }
        assertThat(out.toString()).isEmpty();
        assertThat(err.toString())
                .hasLineCount(1)
                .startsWith("headpond: ")
                .contains(expected)
                .doesNotContain("hunter2");
    }

    private int run(String... arguments) {
        return Main.commandLine()
                .setOut(new PrintWriter(out, true))
                .setErr(new PrintWriter(err, true))
                .execute(arguments);
    }

    private String trace() throws IOException {
        String keys =
                IntStream.range(0, REQUESTS).mapToObj(i -> "/item/" + i % 97).collect(joining("\n"));
        return Files.writeString(folder.resolve("trace.txt"), keys).toString();
    }
}
