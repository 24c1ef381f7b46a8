package dev.headpond.integration;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Compiles and runs the README's example as it stands there. */
class ReadmeTest extends Trial {
    private static final String PROGRAM = """
            import dev.headpond.*;
            import dev.headpond.mongodb.MongoStore;

            public class Example {
                static class Dao {
                    Product row = new Product("Kettle", 2_500);
                    Product find(long id) { return row; }
                    void setPrice(long id, long cents) { row = new Product(row.name(), cents); }
                }

                %s

                public static void main(String[] args) {
                    Dao dao = new Dao();
                    var database = com.mongodb.client.MongoClients.create(args[0]).getDatabase(args[1]);
                    %s
                    System.exit(0);
                }
            }
            """;

    @Test
    void theExampleRuns(@TempDir Path folder) throws Exception {
        String example = Files.readString(Path.of("..", "README.md")).split("```(java)?\n", -1)[1];
        String[] recordsAndBody =
                example.replace("redis://localhost:6379", redisUri()).split("\n\n", 2);
        Path source = Files.writeString(folder.resolve("Example.java"), PROGRAM.formatted((Object[]) recordsAndBody));

        Process run = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
                        "-cp",
                        System.getProperty("java.class.path"),
                        source.toString(),
                        mongoUri(),
                        namespace)
                .redirectErrorStream(true)
                .start();
        own(run::destroyForcibly);

        assertThat(new String(run.getInputStream().readAllBytes(), UTF_8)).contains("Product[name=Kettle, cents=1999]");
        assertThat(mongo().getCollection("wallets").find().first())
                .containsEntry("_id", "ada")
                .containsEntry("coins", 10);
    }
}
