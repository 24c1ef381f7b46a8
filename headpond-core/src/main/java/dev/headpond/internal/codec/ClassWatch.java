package dev.headpond.internal.codec;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.headpond.EncodingException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.SerializationConfig;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.deser.ValueDeserializerModifier;
import tools.jackson.databind.deser.bean.BeanDeserializerBase;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.ser.ValueSerializerModifier;

/**
 * Follows which classes a mapper meets, to catch the two ways that JSON quietly betrays a value at no cost per call: a
 * class that can be written but not read, and a subclass that would be read back as its parent.
 */
final class ClassWatch {
    /** The classes that are read back as exactly themselves, whatever was written. */
    private final Set<Class<?>> exact = ConcurrentHashMap.newKeySet();

    private final AtomicInteger written = new AtomicInteger(1);
    private volatile int verified;
    private volatile boolean ambiguous;

    SimpleModule register(SimpleModule module) {
        return module.setDeserializerModifier(new Reading()).setSerializerModifier(new Writing());
    }

    /** Runs the check until it has passed once since the last class that was new to the mapper. */
    void verifyIfNew(Runnable check) {
        int seen = written.get();
        if (seen != verified) {
            check.run();
            verified = seen;
        }
    }

    /** Returns whether the type holds both a class and its subclass, so that only a round trip shows a misplaced one. */
    boolean isAmbiguous() {
        return ambiguous;
    }

    void requireNoSlicing(Class<?> actual, JavaType declared) {
        if (actual != declared.getRawClass() && exact.contains(declared.getRawClass())) {
            throw sliced(actual, declared.getRawClass());
        }
    }

    private static EncodingException sliced(Class<?> actual, Class<?> parent) {
        return new EncodingException("A " + actual.getName() + " would be read back as a " + parent.getName()
                + ", so nothing was stored. Copy it into that class, or put @JsonTypeInfo on that class.");
    }

    @SuppressWarnings("serial")
    private final class Reading extends ValueDeserializerModifier {
        @Override
        public ValueDeserializer<?> modifyDeserializer(
                DeserializationConfig config, BeanDescription.Supplier bean, ValueDeserializer<?> deserializer) {
            if (deserializer instanceof BeanDeserializerBase
                    && bean.getType().isConcrete()
                    && !bean.getClassInfo().hasAnnotation(JsonTypeInfo.class)) {
                exact.add(bean.getBeanClass());
            }
            return deserializer;
        }
    }

    @SuppressWarnings("serial")
    private final class Writing extends ValueSerializerModifier {
        @Override
        public ValueSerializer<?> modifySerializer(
                SerializationConfig config, BeanDescription.Supplier bean, ValueSerializer<?> serializer) {
            Class<?> actual = bean.getBeanClass();
            if (!bean.getClassInfo().hasAnnotation(JsonTypeInfo.class)) {
                for (Class<?> parent = actual.getSuperclass(); parent != null; parent = parent.getSuperclass()) {
                    if (exact.contains(parent) && !exact.contains(actual)) {
                        throw sliced(actual, parent);
                    }
                    if (exact.contains(parent)) {
                        ambiguous = true;
                    }
                }
            }
            written.incrementAndGet();
            return serializer;
        }
    }
}
