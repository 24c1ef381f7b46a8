package dev.headpond.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headpond.store.Row;
import dev.headpond.store.Table;
import dev.headpond.store.TableSpec;
import dev.headpond.testkit.ChildJvm;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.h2.jdbcx.JdbcConnectionPool;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class H2DurabilityTest {
    private static final TableSpec SPEC = new TableSpec("rows", TableSpec.KeyType.INTEGER);
    private static final List<String> KEYS =
            IntStream.range(0, 100).mapToObj(Integer::toString).toList();

    @ParameterizedTest
    @ValueSource(strings = {"", ";WRITE_DELAY=0"})
    void committedRowsSurviveACrash(String settings, @TempDir Path folder) {
        String url = "jdbc:h2:" + folder.resolve("db") + settings;
        try (ChildJvm writer = ChildJvm.start(WriteAndCrash.class, List.of(), url)) {
            assertThat(writer.awaitExit(Duration.ofMinutes(1))).isZero();
        }

        JdbcConnectionPool pool = JdbcConnectionPool.create(url, "", "");
        try {
            assertThat(JdbcStore.of(pool).open(SPEC).read(KEYS)).hasSameSizeAs(KEYS);
        } finally {
            pool.dispose();
        }
    }

    static final class WriteAndCrash {
        private WriteAndCrash() {}

        public static void main(String[] args) {
            Table table =
                    JdbcStore.of(JdbcConnectionPool.create(args[0], "", "")).open(SPEC);
            KEYS.forEach(key -> table.write(List.of(new Row(key, 1, "1".getBytes(UTF_8)))));
            Runtime.getRuntime().halt(0);
        }
    }
}
