package dev.headpond.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headpond.EncodingException;
import dev.headpond.ValueType;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import tools.jackson.databind.json.JsonMapper;

class KeyCodecTest {
    record Pair(String second, String first) {}

    record Query(Pair pair, List<String> path, Set<String> labels, Long page) {}

    record Generic<T>(T id) {}

    record Loop(Loop next) {}

    record Sloppy(String text) {
        @Override
        public boolean equals(Object other) {
            return other instanceof Sloppy;
        }

        @Override
        public int hashCode() {
            return 0;
        }
    }

    enum Size {
        BIG {
            @Override
            public String toString() {
                return "large";
            }
        }
    }

    private static final KeyCodec<Query> QUERIES = new KeyCodec<>(ValueType.of(Query.class));
    private static final JsonMapper JSON = new JsonMapper();

    private static <K> String text(Class<K> type, K key) {
        return new KeyCodec<>(ValueType.of(type)).encode(key);
    }

    @Provide
    Arbitrary<Query> queries() {
        Arbitrary<String> texts = Arbitraries.of("a", ",", ":", "\"", "\\", "null", "[", "}", "\n", "\0", "é", "😀")
                .list()
                .ofMaxSize(4)
                .map(parts -> String.join("", parts))
                .injectNull(0.1);
        return Combinators.combine(
                        Combinators.combine(texts, texts).as(Pair::new).injectNull(0.1),
                        texts.list().ofMaxSize(3),
                        texts.set().ofMaxSize(3),
                        Arbitraries.longs().injectNull(0.1))
                .as(Query::new);
    }

    /** A key that can be read back from its text shares that text with no other. */
    @Property(seed = "1", tries = 2_000)
    void differentKeysNeverShareAText(@ForAll("queries") Query key) {
        assertThat(JSON.readValue(QUERIES.encode(key), Query.class)).isEqualTo(key);
    }

    @Property(seed = "2", tries = 500)
    void equalKeysShareATextWhateverTheirOrderInMemory(@ForAll("queries") Query key) {
        List<String> labels = new ArrayList<>(key.labels());
        Collections.reverse(labels);

        assertThat(QUERIES.encode(new Query(key.pair(), key.path(), new LinkedHashSet<>(labels), key.page())))
                .isEqualTo(QUERIES.encode(key));
    }

    @Example
    void textsAreTheSameOnEveryJvm() {
        assertThat(text(Long.class, -42L)).isEqualTo("-42");
        assertThat(text(String.class, "a \"b\"")).isEqualTo("a \"b\"");
        assertThat(text(Size.class, Size.BIG)).isEqualTo("BIG");
        assertThat(text(UUID.class, new UUID(1, 2))).isEqualTo("00000000-0000-0001-0000-000000000002");
        assertThat(text(LocalDate.class, LocalDate.of(2024, 2, 1))).isEqualTo("2024-02-01");
        assertThat(text(int[].class, new int[] {1, 2})).isEqualTo("[1,2]");
        assertThat(text(String[].class, new String[] {"x,y", "z"})).isEqualTo("[\"x,y\",\"z\"]");
        assertThat(text(String[].class, new String[] {"x", "y:z"})).isEqualTo("[\"x\",\"y:z\"]");
        assertThat(text(Pair.class, new Pair(null, "null"))).isEqualTo("{\"first\":\"null\",\"second\":null}");
        assertThat(new KeyCodec<>(new ValueType<Generic<Long>>() {}).encode(new Generic<>(7L)))
                .isEqualTo("{\"id\":7}");
    }

    @Example
    void onlyKeysWhoseEqualsCanBeTrustedAreUsedAsTheyAre() {
        assertThat(new KeyCodec<>(ValueType.of(Pair.class)).isPlain()).isTrue();
        for (Class<?> type : List.of(Query.class, int[].class, Sloppy.class)) {
            assertThat(new KeyCodec<>(ValueType.of(type)).isPlain()).isFalse();
        }
    }

    @Example
    void whatHasNoCanonicalFormIsRefused() {
        for (Class<?> type :
                List.of(Object.class, KeyCodecTest.class, Double.class, List.class, Loop.class, Generic.class)) {
            assertThatThrownBy(() -> new KeyCodec<>(ValueType.of(type))).hasMessageContaining("cannot be a key type");
        }
        for (String key : new String[] {null, "\ud83d", "\ude00x", "\ude00\ud83d"}) {
            assertThatThrownBy(() -> text(String.class, key)).isInstanceOf(EncodingException.class);
        }
    }
}
