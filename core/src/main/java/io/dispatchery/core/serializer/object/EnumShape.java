package io.dispatchery.core.serializer.object;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.core.serializer.graph.Classes;
import io.dispatchery.core.serializer.graph.GraphReader;
import io.dispatchery.core.serializer.graph.GraphWriter;
import io.dispatchery.core.serializer.graph.Shape;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An enum constant. It goes by its ordinal, which is safe because the id covers the names of all the constants. The
 * JDK's enums gain constants from one version to the next, so theirs go by name.
 */
public final class EnumShape extends Shape {
    private final Object[] constants;
    private final @Nullable Map<String, Object> byName;

    private EnumShape(Class<?> type, Object[] constants, Map<String, Object> byName) {
        super(type, Classes.isJdk(type) ? "" : String.join(",", byName.keySet()), Identity.CONSTANT);
        this.constants = constants;
        this.byName = Classes.isJdk(type) ? byName : null;
    }

    public static Shape of(Class<?> typeOrBody) {
        Class<?> type = typeOrBody.isEnum() ? typeOrBody : typeOrBody.getSuperclass();
        Object[] constants = type.getEnumConstants();
        Map<String, Object> byName = new LinkedHashMap<>();
        for (Object constant : constants) {
            byName.put(((Enum<?>) constant).name(), constant);
        }
        return new EnumShape(type, constants, byName);
    }

    @Override
    @SuppressWarnings("EnumOrdinal") // See the class comment.
    public void write(Object value, GraphWriter out) {
        if (byName == null) {
            out.sink().writeVarLong(((Enum<?>) value).ordinal());
        } else {
            out.sink().writeString(((Enum<?>) value).name());
        }
    }

    @Override
    public Object read(GraphReader in) {
        if (byName == null) {
            return constants[in.source().readCount()];
        }
        String wanted = in.source().readString();
        Object constant = byName.get(wanted);
        if (constant == null) {
            throw new DispatcheryException("cannot read " + name + "." + wanted + ": Java "
                    + Runtime.version().feature() + " has no such constant; run the same version of Java everywhere");
        }
        return constant;
    }

    @Override
    public Object[] frozenParts(Object value) {
        return NO_PARTS;
    }
}
