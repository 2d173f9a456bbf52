package io.dispatchery.core.serializer.graph;

import org.jspecify.annotations.Nullable;

/** A shape whose objects come apart into other values, and are made from those in one step. */
public abstract class CompositeShape extends Shape {
    protected CompositeShape(String name, @Nullable Class<?> type, Descriptor descriptor, Identity identity) {
        super(name, type, descriptor, identity);
    }

    /** The caller does not change the array. */
    protected abstract @Nullable Object[] split(Object value) throws Throwable;

    /** The caller gives the array up. */
    protected abstract @Nullable Object join(@Nullable Object[] parts) throws Throwable;

    /** What errors call one of the parts. */
    protected String describePart(int index) {
        return "an element of " + name;
    }

    @Override
    public final void write(Object value, GraphWriter out) throws Throwable {
        @Nullable Object[] parts = split(value);
        out.sink().writeVarLong(parts.length);
        for (int i = 0; i < parts.length; i++) {
            try {
                out.write(parts[i]);
            } catch (Refusal refusal) {
                throw refusal.in(describePart(i));
            }
        }
    }

    @Override
    public final @Nullable Object read(GraphReader in) throws Throwable {
        @Nullable Object[] parts = new Object[in.readLength(Object[].class)];
        for (int i = 0; i < parts.length; i++) {
            parts[i] = in.read();
        }
        return join(parts);
    }
}
