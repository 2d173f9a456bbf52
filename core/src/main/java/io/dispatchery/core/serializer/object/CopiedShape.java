package io.dispatchery.core.serializer.object;

import io.dispatchery.core.serializer.field.Fields;
import io.dispatchery.core.serializer.field.JdkAccess;
import io.dispatchery.core.serializer.field.OpenFields;
import io.dispatchery.core.serializer.graph.Classes;
import io.dispatchery.core.serializer.graph.GraphCopier;
import io.dispatchery.core.serializer.graph.GraphReader;
import io.dispatchery.core.serializer.graph.GraphWriter;
import io.dispatchery.core.serializer.graph.Shape;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * An object of a class that is not serializable, copied field by field. One that is a constant of its class, as a
 * singleton is, arrives as the reader's own constant if that has the same content and cannot change.
 */
public final class CopiedShape extends Shape {
    private final PlainShape plain;
    private final List<Field> constants;
    private final @Nullable String remedyIfUnequal;

    private CopiedShape(Class<?> type, List<Fields> levels, List<Field> constants, @Nullable String remedyIfUnequal) {
        super(type, "copied " + PlainShape.layout(levels) + constants, Identity.BEFORE_CONTENTS);
        this.plain = new PlainShape(type, JdkAccess.allocator(type), levels);
        this.constants = constants;
        this.remedyIfUnequal = remedyIfUnequal;
    }

    /**
     * Returns null if some of the state of the class is closed to reflection.
     *
     * @param remedyIfUnequal null if a copy need not equal its original
     */
    public static @Nullable Shape of(Class<?> type, @Nullable String remedyIfUnequal) {
        // Reflection hides the fields of a class loader.
        if (Modifier.isAbstract(type.getModifiers()) || ClassLoader.class.isAssignableFrom(type)) {
            return null;
        }
        List<Fields> levels = new ArrayList<>();
        boolean stateless = true;
        for (Class<?> level = type; level != Object.class; level = level.getSuperclass()) {
            Fields fields = OpenFields.of(level);
            if (fields == null || (Classes.isJdk(level) && !fields.slots.isEmpty())) {
                return null;
            }
            levels.add(0, fields);
            stateless &= fields.slots.isEmpty();
        }
        List<Field> constants = constantsIn(type, type);
        if (stateless && constants.isEmpty() && type.getEnclosingClass() != null) {
            constants = constantsIn(type.getEnclosingClass(), type);
        }
        return new CopiedShape(type, levels, constants, remedyIfUnequal);
    }

    private static List<Field> constantsIn(Class<?> holder, Class<?> type) {
        Map<String, Field> byName = new TreeMap<>();
        for (Field field : holder.getDeclaredFields()) {
            if (Modifier.isStatic(field.getModifiers())
                    && Modifier.isFinal(field.getModifiers())
                    && field.getType().isAssignableFrom(type)
                    && field.trySetAccessible()) {
                byName.put(field.getName(), field);
            }
        }
        return new ArrayList<>(byName.values());
    }

    @Override
    public void write(Object value, GraphWriter out) throws Throwable {
        if (remedyIfUnequal != null) {
            out.requireEqualCopy(value, remedyIfUnequal);
        }
        plain.write(value, out);
        if (!constants.isEmpty()) {
            out.sink().writeVarLong(indexOfConstant(value) + 1L);
        }
    }

    private int indexOfConstant(Object value) throws Throwable {
        for (int i = 0; i < constants.size(); i++) {
            if (constants.get(i).get(null) == value) {
                return plain.isFlatAndFrozen(value) ? i : -1;
            }
        }
        return -1;
    }

    @Override
    public Object read(GraphReader in) throws Throwable {
        Object copy = plain.read(in);
        int index = constants.isEmpty() ? -1 : in.source().readCount() - 1;
        Object constant = index < 0 ? null : constants.get(index).get(null);
        return constant != null
                        && constant.getClass() == type
                        && Arrays.equals(plain.values(constant), plain.values(copy))
                ? constant
                : copy;
    }

    @Override
    public Object copy(Object value, GraphCopier copier) throws Throwable {
        Object copy = plain.copy(value, copier);
        return copy == value || copier.hasGivenUp() || remedyIfUnequal == null || value.equals(copy)
                ? copy
                : copier.giveUp(value);
    }

    @Override
    public @Nullable Object @Nullable [] frozenParts(Object value) throws Throwable {
        return plain.frozenParts(value);
    }
}
