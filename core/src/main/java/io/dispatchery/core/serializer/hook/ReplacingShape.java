package io.dispatchery.core.serializer.hook;

import io.dispatchery.core.serializer.graph.GraphReader;
import io.dispatchery.core.serializer.graph.GraphWriter;
import io.dispatchery.core.serializer.graph.Shape;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A class with a {@code writeReplace} method. Only a writer has this shape. */
final class ReplacingShape extends Shape {
    private final MethodHandle writeReplace;
    private final Supplier<Shape> finder;
    private @Nullable Shape own;

    private ReplacingShape(Class<?> type, MethodHandle writeReplace, Supplier<Shape> finder) {
        super(type, "", Identity.BEFORE_CONTENTS);
        this.writeReplace = writeReplace.asType(MethodType.genericMethodType(1));
        this.finder = finder;
    }

    static Shape of(Class<?> type, MethodHandle writeReplace, Supplier<Shape> finder) {
        return new ReplacingShape(type, writeReplace, finder);
    }

    @Override
    public @Nullable Object replace(Object value) throws Throwable {
        return writeReplace.invokeExact(value);
    }

    /** A record has no state but its components, whatever travels in its place. */
    @Override
    public @Nullable Object @Nullable [] frozenParts(Object value) throws Throwable {
        return value instanceof Record ? withoutReplacement().frozenParts(value) : null;
    }

    @Override
    public synchronized Shape withoutReplacement() {
        Shape shape = own;
        if (shape == null) {
            shape = finder.get();
            own = shape;
        }
        return shape;
    }

    @Override
    public void write(Object value, GraphWriter out) throws Throwable {
        withoutReplacement().write(value, out);
    }

    @Override
    public @Nullable Object read(GraphReader in) throws Throwable {
        return withoutReplacement().read(in);
    }
}
