package dev.headpond.torture;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.headpond.testkit.ChildJvm;
import dev.headpond.torture.Call.Op;
import dev.headpond.torture.Call.Outcome;
import dev.headpond.torture.Call.Structure;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JournalTest {
    static final class Writer {
        public static void main(String[] args) throws IOException {
            Journal journal = new Journal(Path.of(args[0]), 1);
            journal.begin(Structure.CACHE, 7, Op.GET, false).end(Outcome.REFUSED);
            journal.begin(Structure.WRITE_BEHIND, 8, Op.PUT, true).value(42);
            System.out.println("written");
            System.in.read();
        }
    }

    @Test
    void survivesSigkillAndSharesItsClockWithOtherProcesses(@TempDir Path folder) {
        Path file = folder.resolve("journal");
        long before = System.nanoTime();
        try (ChildJvm writer = ChildJvm.start(Writer.class, List.of(), file.toString())) {
            writer.readLine(Duration.ofSeconds(60));
        }
        long killed = System.nanoTime();

        assertThat(new Journal(file, 1).read(killed))
                .allSatisfy(call -> assertThat(List.of(before, call.start(), call.end(), killed))
                        .isSorted())
                .extracting(Call::key, Call::op, Call::outcome, Call::value)
                .containsExactly(tuple(7, Op.GET, Outcome.REFUSED, Call.NONE), tuple(8, Op.PUT, Outcome.UNKNOWN, 42L));
    }
}
