package io.dispatchery.core.serializer.object;

import io.dispatchery.core.serializer.graph.Classes;
import io.dispatchery.core.serializer.graph.Descriptor;
import io.dispatchery.core.serializer.graph.GraphReader;
import io.dispatchery.core.serializer.graph.GraphWriter;
import io.dispatchery.core.serializer.graph.Refusal;
import io.dispatchery.core.serializer.graph.Shape;
import java.lang.reflect.Proxy;
import java.util.List;

/** A {@link Class}, by its name. */
public final class ClassShape extends Shape {
    private static final List<Class<?>> PRIMITIVES = List.of(
            boolean.class,
            byte.class,
            short.class,
            char.class,
            int.class,
            long.class,
            float.class,
            double.class,
            void.class);

    private final Classes classes;

    private ClassShape(Descriptor descriptor, Classes classes) {
        super("java.lang.Class", Class.class, descriptor, Identity.CONSTANT);
        this.classes = classes;
    }

    public static Shape of(Descriptor descriptor, Classes classes) {
        return new ClassShape(descriptor, classes);
    }

    static Class<?> load(String name, Classes classes) {
        for (Class<?> primitive : PRIMITIVES) {
            if (primitive.getName().equals(name)) {
                return primitive;
            }
        }
        return classes.load(name);
    }

    @Override
    public void write(Object value, GraphWriter out) {
        out.sink().writeString(checked(value).getName());
    }

    private Class<?> checked(Object value) {
        Class<?> named = (Class<?>) value;
        if (named.isHidden() || Proxy.isProxyClass(named)) {
            throw new Refusal(Class.class, named.getName() + " has no name in another JVM; send one of its interfaces");
        }
        classes.checkVisible(named);
        return named;
    }

    @Override
    public Object read(GraphReader in) {
        Class<?> named = load(in.source().readString(), classes);
        in.checkClass(named);
        return named;
    }

    @Override
    public Object[] frozenParts(Object value) {
        checked(value);
        return NO_PARTS;
    }
}
