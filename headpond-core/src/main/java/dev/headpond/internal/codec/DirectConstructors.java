package dev.headpond.internal.codec;

import java.lang.reflect.Constructor;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JacksonModule;
import tools.jackson.databind.deser.ValueInstantiator;
import tools.jackson.databind.deser.ValueInstantiators;
import tools.jackson.databind.deser.std.StdValueInstantiator;
import tools.jackson.databind.introspect.AnnotatedConstructor;
import tools.jackson.databind.module.SimpleModule;

/** Calls records' constructors directly. Jackson adapts a method handle anew for every object, which costs far more. */
@SuppressWarnings("serial")
final class DirectConstructors extends StdValueInstantiator {
    private final Constructor<?> constructor;

    private DirectConstructors(StdValueInstantiator standard, Constructor<?> constructor) {
        super(standard);
        this.constructor = constructor;
    }

    static JacksonModule module() {
        return new SimpleModule("direct-constructors") {
            @Override
            public void setupModule(SetupContext context) {
                context.addValueInstantiators(new ValueInstantiators.Base() {
                    @Override
                    public ValueInstantiator modifyValueInstantiator(
                            DeserializationConfig config, BeanDescription.Supplier bean, ValueInstantiator usual) {
                        return usual.getClass() == StdValueInstantiator.class
                                        && usual.getWithArgsCreator() instanceof AnnotatedConstructor creator
                                        && creator.getAnnotated().trySetAccessible()
                                ? new DirectConstructors((StdValueInstantiator) usual, creator.getAnnotated())
                                : usual;
                    }
                });
            }
        };
    }

    @Override
    public Object createFromObjectWith(DeserializationContext context, Object[] args) {
        try {
            return constructor.newInstance(args);
        } catch (ReflectiveOperationException | IllegalArgumentException e) {
            return context.handleInstantiationProblem(getValueClass(), args, rewrapCtorProblem(context, e));
        }
    }
}
