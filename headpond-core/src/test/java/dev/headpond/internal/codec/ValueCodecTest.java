package dev.headpond.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.headpond.EncodingException;
import dev.headpond.ValueType;
import java.math.BigDecimal;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class ValueCodecTest {
    record Line(String text, long count, double weight, BigDecimal price, ZonedDateTime at, Optional<DayOfWeek> day) {}

    record Frozen(List<String> items) {
        Frozen {
            items = List.copyOf(items);
        }
    }

    record Thawed(List<String> items) {}

    static class Animal {
        private String name = "default";
        int legs;

        String name() {
            return name;
        }

        public int getDerived() {
            throw new AssertionError("a getter was called");
        }
    }

    static final class Dog extends Animal {
        boolean barks;
    }

    record Kennel(List<Animal> animals) {}

    record Household(Animal pet, Dog guard) {}

    interface Shape {}

    record Square(int side) implements Shape {}

    record Drawing(Shape shape) {}

    @JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME)
    @JsonSubTypes(@JsonSubTypes.Type(Paid.class))
    interface Event {}

    record Paid(long cents) implements Event {}

    private static final ValueCodec<Map<Long, List<Set<Line>>>> NESTED = new ValueCodec<>(new ValueType<>() {});

    private static <V> V roundTrip(Class<V> type, V value) {
        ValueCodec<V> codec = new ValueCodec<>(ValueType.of(type));
        return codec.decode(codec.encode(value), 0);
    }

    @Provide
    Arbitrary<Map<Long, List<Set<Line>>>> values() {
        Arbitrary<ZonedDateTime> times = Combinators.combine(
                        Arbitraries.longs().between(-4_000_000_000L, 8_000_000_000L),
                        Arbitraries.integers().between(0, 999_999_999),
                        Arbitraries.of("Z", "+05:30", "Europe/Berlin", "America/St_Johns"))
                .as((seconds, nanos, zone) ->
                        Instant.ofEpochSecond(seconds, nanos).atZone(ZoneId.of(zone)));
        Arbitrary<Line> lines = Combinators.combine(
                        Arbitraries.strings()
                                .withCharRange('\0', '\uffff')
                                .withChars("\"\\\ud83d\ude00")
                                .ofMaxLength(8)
                                .injectNull(0.1),
                        Arbitraries.longs(),
                        Arbitraries.oneOf(
                                Arbitraries.longs().map(Double::longBitsToDouble),
                                Arbitraries.doubles().withStandardSpecialValues()),
                        Combinators.combine(
                                        Arbitraries.bigIntegers(),
                                        Arbitraries.integers().between(-20, 40))
                                .as(BigDecimal::new),
                        times,
                        Arbitraries.of(DayOfWeek.class).optional())
                .as(Line::new);
        return Arbitraries.maps(
                        Arbitraries.longs(), lines.set().ofMaxSize(3).list().ofMaxSize(3))
                .ofMaxSize(3);
    }

    @Property(seed = "1", tries = 500)
    void valuesComeBackEqual(@ForAll("values") Map<Long, List<Set<Line>>> value) {
        assertThat(NESTED.decode(NESTED.encode(value), 0)).isEqualTo(value);
    }

    @Property(seed = "2", tries = 500)
    void damagedJsonIsReportedAsSuch(@ForAll("values") Map<Long, List<Set<Line>>> value) {
        byte[] json = NESTED.encode(value);
        byte[] cut = Arrays.copyOf(json, json.length / 2);

        assertThatThrownBy(() -> NESTED.decode(cut, 0)).isInstanceOf(EncodingException.class);
    }

    @Example
    void aBeansStateIsItsFields() {
        Animal animal = new Animal();
        animal.name = "Rex";
        animal.legs = 4;

        assertThat(new String(new ValueCodec<>(ValueType.of(Animal.class)).encode(animal), UTF_8))
                .isEqualTo("{\"name\":\"Rex\",\"legs\":4}");
        assertThat(roundTrip(Animal.class, animal).name()).isEqualTo("Rex");
        assertThat(roundTrip(Event.class, new Paid(5))).isEqualTo(new Paid(5));
    }

    @Example
    void whatWouldNotComeBackIsRefusedWhenWritten() {
        assertThatThrownBy(() -> roundTrip(Animal.class, new Dog())).hasMessageContaining("would be read back as");
        assertThatThrownBy(() -> roundTrip(Kennel.class, new Kennel(List.of(new Animal(), new Dog()))))
                .hasMessageContaining("would be read back as");
        assertThat(roundTrip(Household.class, new Household(new Animal(), new Dog()))
                        .guard())
                .isNotNull();
        assertThatThrownBy(() -> roundTrip(Household.class, new Household(new Dog(), null)))
                .hasMessageContaining("would be read back as");
        assertThatThrownBy(() -> new ValueCodec<>(ValueType.of(Object[][].class)))
                .hasMessageContaining("Name the real type");
        assertThatThrownBy(() -> new ValueCodec<>(ValueType.of(List.class))).hasMessageContaining("Name the real type");

        ValueCodec<Drawing> drawings = new ValueCodec<>(ValueType.of(Drawing.class));
        assertThat(drawings.encode(new Drawing(null))).isNotEmpty();
        for (int attempt = 0; attempt < 2; attempt++) {
            assertThatThrownBy(() -> drawings.encode(new Drawing(new Square(1))))
                    .hasMessageContaining("@JsonTypeInfo");
        }
    }

    @Example
    void whatARecordsConstructorThrowsIsReported() {
        assertThatThrownBy(() -> new ValueCodec<>(ValueType.of(Frozen.class)).decode("{}".getBytes(UTF_8), 0))
                .isInstanceOf(EncodingException.class)
                .hasRootCauseInstanceOf(NullPointerException.class);
    }

    @Example
    void onlyDeeplyImmutableValuesAreShared() {
        assertThat(List.of(
                        "text",
                        new Square(1),
                        Optional.of(new Square(1)),
                        roundTrip(Frozen.class, new Frozen(List.of("a")))))
                .allMatch(Immutability::isDeeplyImmutable);
        assertThat(List.of(
                        new Animal(),
                        new byte[1],
                        List.of(new ArrayList<>()),
                        Map.of("k", new Animal()),
                        Optional.of(new Animal()),
                        roundTrip(Thawed.class, new Thawed(List.of("a")))))
                .noneMatch(Immutability::isDeeplyImmutable);
    }
}
