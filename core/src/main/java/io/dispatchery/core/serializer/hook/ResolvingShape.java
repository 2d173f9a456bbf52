package io.dispatchery.core.serializer.hook;

import io.dispatchery.core.serializer.graph.GraphReader;
import io.dispatchery.core.serializer.graph.GraphWriter;
import io.dispatchery.core.serializer.graph.Shape;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import org.jspecify.annotations.Nullable;

/** Adds a class's {@code readResolve} method to its shape. */
final class ResolvingShape extends Shape {
    private final Shape unresolved;
    private final MethodHandle readResolve;

    private ResolvingShape(Shape unresolved, MethodHandle readResolve) {
        super(unresolved.name, unresolved.type, unresolved.descriptor, unresolved.identity);
        this.unresolved = unresolved;
        this.readResolve = readResolve.asType(MethodType.genericMethodType(1));
    }

    static Shape of(Shape unresolved, MethodHandle readResolve) {
        return new ResolvingShape(unresolved, readResolve);
    }

    @Override
    public void write(Object value, GraphWriter out) throws Throwable {
        unresolved.write(value, out);
    }

    @Override
    public @Nullable Object read(GraphReader in) throws Throwable {
        return readResolve.invokeExact(unresolved.read(in));
    }
}
