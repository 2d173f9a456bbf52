package io.dispatchery.core.serializer.object;

import io.dispatchery.core.serializer.graph.Classes;
import io.dispatchery.core.serializer.graph.Descriptor;
import io.dispatchery.core.serializer.graph.GraphReader;
import io.dispatchery.core.serializer.graph.GraphWriter;
import io.dispatchery.core.serializer.graph.Refusal;
import io.dispatchery.core.serializer.graph.Shape;
import java.lang.reflect.Proxy;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One {@link Class} object. Its descriptor says all, so a batch names it once. */
public final class ClassShape extends Shape {
    private ClassShape(Class<?> type) {
        super(
                type.getTypeName() + ".class",
                type,
                Descriptor.of(Descriptor.Kind.CLASS_OBJECT, "", List.of(type.getName())),
                Identity.CONSTANT);
    }

    public static Shape of(Class<?> type, Classes classes) {
        if (type.isHidden() || Proxy.isProxyClass(type)) {
            throw new Refusal(Class.class, type.getName() + " has no name in another JVM; send one of its interfaces");
        }
        classes.checkVisible(type);
        return new ClassShape(type);
    }

    @Override
    public void write(Object value, GraphWriter out) {}

    @Override
    public @Nullable Object read(GraphReader in) {
        return type;
    }

    @Override
    public Object[] frozenParts(Object value) {
        return NO_PARTS;
    }
}
