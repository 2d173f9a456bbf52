package io.dispatchery.core.serializer.object;

import io.dispatchery.core.serializer.graph.GraphReader;
import io.dispatchery.core.serializer.graph.GraphWriter;
import io.dispatchery.core.serializer.graph.Shape;

/** An enum constant, by its ordinal. That is safe because the id covers the names of all the constants. */
public final class EnumShape extends Shape {
    private final Object[] constants;

    private EnumShape(Class<?> type, String layout, Object[] constants) {
        super(type, layout, Identity.CONSTANT);
        this.constants = constants;
    }

    public static Shape of(Class<?> typeOrBody) {
        Class<?> type = typeOrBody.isEnum() ? typeOrBody : typeOrBody.getSuperclass();
        Object[] constants = type.getEnumConstants();
        StringBuilder layout = new StringBuilder();
        for (Object constant : constants) {
            layout.append(((Enum<?>) constant).name()).append(',');
        }
        return new EnumShape(type, layout.toString(), constants);
    }

    @Override
    @SuppressWarnings("EnumOrdinal") // See the class comment.
    public void write(Object value, GraphWriter out) {
        out.sink().writeVarLong(((Enum<?>) value).ordinal());
    }

    @Override
    public Object read(GraphReader in) {
        return constants[in.source().readCount()];
    }

    @Override
    public Object[] frozenParts(Object value) {
        return NO_PARTS;
    }
}
