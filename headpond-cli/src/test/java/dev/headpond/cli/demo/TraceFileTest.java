package dev.headpond.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TraceFileTest {
    private static final String PLAIN = "a\n/p?q=1 2\na\nA\n";

    @TempDir
    Path folder;

    @Test
    void equalLinesAreOneProduct() throws IOException {
        Workload workload = read("caf\u00e9\ncaf\u00e8\n1\n01\ncaf\u00e9\n".getBytes(UTF_8));

        assertThat(workload.describe()).isEqualTo("5 requests for 4 products, from trace");
        assertThat(workload.product(4)).isEqualTo(workload.product(0));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "\uFEFF" + PLAIN,
                "a\r\n/p?q=1 2\r\na\r\nA\r\n",
                "a\r/p?q=1 2\ra\rA",
                "\n\na \n/p?q=1 2\t\n \n a\nA\n\n"
            })
    void theWayAFileWasSavedMakesNoDifference(String text) throws IOException {
        List<Long> expected = products(PLAIN.getBytes(UTF_8));

        assertThat(products(text.getBytes(UTF_8))).isEqualTo(expected);
        assertThat(products(gzip(text))).isEqualTo(expected);
    }

    @Test
    void utf16IsRead() throws IOException {
        assertThat(products(("\uFEFF" + PLAIN).getBytes(UTF_16LE))).isEqualTo(products(PLAIN.getBytes(UTF_8)));
    }

    @Test
    void onlyTheStartOfAHugeTraceIsRead() throws IOException {
        Workload workload = read(gzip("k\n".repeat(TraceFile.MAX_REQUESTS + 1)));

        assertThat(workload.size()).isEqualTo(TraceFile.MAX_REQUESTS);
        assertThat(workload.describe()).endsWith("the start of trace");
    }

    @Test
    void whatIsNoTraceIsRefusedWithTheReason() {
        assertThatThrownBy(() -> read(new byte[0])).hasMessageContaining("no keys");
        assertThatThrownBy(() -> read(gzip(" \n\n"))).hasMessageContaining("no keys");
        assertThatThrownBy(() -> read(new byte[] {'P', 'K', 3, 4})).hasMessageContaining("binary");
        assertThatThrownBy(() -> read(Arrays.copyOf(gzip(PLAIN), 15))).hasMessageContaining("cut short");
        assertThatThrownBy(() -> read(gzip("a\n" + "x".repeat(70_000)))).hasMessageContaining("key 2 is over");
        assertThatThrownBy(() -> TraceFile.read(folder)).hasMessageContaining("folder");
    }

    private List<Long> products(byte[] content) throws IOException {
        Workload workload = read(content);
        return IntStream.range(0, workload.size()).mapToObj(workload::product).toList();
    }

    private Workload read(byte[] content) throws IOException {
        return TraceFile.read(Files.write(folder.resolve("trace"), content));
    }

    private static byte[] gzip(String text) throws IOException {
        var bytes = new ByteArrayOutputStream();
        try (var out = new GZIPOutputStream(bytes)) {
            out.write(text.getBytes(UTF_8));
        }
        return bytes.toByteArray();
    }
}
