package dev.headpond.internal.codec;

import dev.headpond.EncodingException;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Currency;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.type.TypeFactory;

/** The reflection that keys and values share. */
final class Types {
    private static final TypeFactory FACTORY = TypeFactory.createDefaultInstance();

    /** JDK types that cannot change, and whose {@code toString} is specified and one-to-one. */
    private static final Set<Class<?>> LEAVES = Set.of(
            String.class,
            Boolean.class,
            Character.class,
            Byte.class,
            Short.class,
            Integer.class,
            Long.class,
            Float.class,
            Double.class,
            BigInteger.class,
            BigDecimal.class,
            UUID.class,
            Currency.class,
            Instant.class,
            Duration.class,
            Period.class,
            Year.class,
            YearMonth.class,
            MonthDay.class,
            LocalDate.class,
            LocalTime.class,
            LocalDateTime.class,
            OffsetTime.class,
            OffsetDateTime.class,
            ZonedDateTime.class);

    private Types() {}

    static JavaType resolve(Type type) {
        return FACTORY.constructType(type);
    }

    static JavaType of(RecordComponent component, JavaType record) {
        return FACTORY.resolveMemberType(component.getGenericType(), record.getBindings());
    }

    static Class<?> boxed(Class<?> type) {
        return MethodType.methodType(type).wrap().returnType();
    }

    static boolean isImmutableLeaf(Class<?> type) {
        return LEAVES.contains(type)
                || ZoneId.class.isAssignableFrom(type)
                || (Enum.class.isAssignableFrom(type) && type != Enum.class);
    }

    static Method accessor(RecordComponent component) {
        Method accessor = component.getAccessor();
        accessor.trySetAccessible();
        return accessor;
    }

    static @Nullable Object read(Method accessor, Object record) {
        try {
            return accessor.invoke(record);
        } catch (ReflectiveOperationException e) {
            throw new EncodingException("Cannot call " + accessor + ". Is its package open to Headpond?", e);
        }
    }
}
