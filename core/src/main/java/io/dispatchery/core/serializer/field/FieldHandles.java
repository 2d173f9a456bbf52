package io.dispatchery.core.serializer.field;

import static java.lang.invoke.MethodType.methodType;

import io.dispatchery.core.serializer.graph.GraphReader;
import io.dispatchery.core.serializer.graph.GraphWriter;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Makes one method handle that writes, reads or copies several fields in turn. The JIT compiler turns it into plain loads and
 * stores, with no boxing. Each method returns null if the fields are closed to reflection, or are none or too many.
 */
final class FieldHandles {
    /** A method has at most 255 words of parameters. */
    private static final int MOST_FIELDS = 100;

    private static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();

    /** What the methods of the reader and the writer that take a primitive are called after. */
    private static final Map<Class<?>, String> UNBOXED =
            Map.of(long.class, "Long", int.class, "Int", double.class, "Double", boolean.class, "Boolean");

    private FieldHandles() {}

    /** Takes the object and a {@link GraphWriter}. */
    static @Nullable MethodHandle writer(List<Fields.Slot> slots) throws ReflectiveOperationException {
        return inTurn(
                slots,
                methodType(void.class, Object.class, GraphWriter.class),
                (slot, field) -> MethodHandles.filterArguments(valueWriter(slot), 0, LOOKUP.unreflectGetter(field)));
    }

    /** Takes the object and a {@link GraphReader}. */
    static @Nullable MethodHandle reader(List<Fields.Slot> slots) throws ReflectiveOperationException {
        return inTurn(
                slots,
                methodType(void.class, Object.class, GraphReader.class),
                (slot, field) -> MethodHandles.filterArguments(LOOKUP.unreflectSetter(field), 1, valueReader(slot)));
    }

    /** Takes the copy and then the original, whose values the two share afterwards. */
    static @Nullable MethodHandle copier(List<Fields.Slot> slots) throws ReflectiveOperationException {
        return inTurn(
                slots,
                methodType(void.class, Object.class, Object.class),
                (slot, field) ->
                        MethodHandles.filterArguments(LOOKUP.unreflectSetter(field), 1, LOOKUP.unreflectGetter(field)));
    }

    /** Takes a {@link GraphReader}, and returns what the constructor makes of the values that it reads. */
    static @Nullable MethodHandle maker(Constructor<?> constructor, List<Fields.Slot> parameters)
            throws ReflectiveOperationException {
        if (parameters.size() > MOST_FIELDS) {
            return null;
        }
        MethodHandle[] readers = new MethodHandle[parameters.size()];
        for (int i = 0; i < readers.length; i++) {
            readers[i] = valueReader(parameters.get(i));
        }
        MethodHandle made = MethodHandles.filterArguments(LOOKUP.unreflectConstructor(constructor), 0, readers);
        return MethodHandles.permuteArguments(
                made.asType(made.type().changeReturnType(Object.class)),
                methodType(Object.class, GraphReader.class),
                new int[readers.length]);
    }

    private interface Step {
        MethodHandle of(Fields.Slot slot, Field field) throws ReflectiveOperationException;
    }

    private static @Nullable MethodHandle inTurn(List<Fields.Slot> slots, MethodType type, Step step)
            throws ReflectiveOperationException {
        if (slots.isEmpty() || slots.size() > MOST_FIELDS) {
            return null;
        }
        List<MethodHandle> steps = new ArrayList<>();
        for (Fields.Slot slot : slots) {
            Field field = slot.field();
            if (field == null || !field.trySetAccessible()) {
                return null;
            }
            steps.add(step.of(slot, field).asType(type));
        }
        return sequence(steps);
    }

    /** A balanced tree stays within the depth to which the JIT compiler inlines. */
    private static MethodHandle sequence(List<MethodHandle> steps) {
        int half = steps.size() / 2;
        return half == 0
                ? steps.get(0)
                : MethodHandles.foldArguments(
                        sequence(steps.subList(half, steps.size())), sequence(steps.subList(0, half)));
    }

    /** Takes the field's value and the writer. */
    private static MethodHandle valueWriter(Fields.Slot slot) throws ReflectiveOperationException {
        MethodType type = methodType(void.class, slot.type(), GraphWriter.class);
        String unboxed = UNBOXED.get(slot.type());
        if (unboxed == null) {
            return LOOKUP.bind(slot, "write", type.changeParameterType(0, Object.class))
                    .asType(type);
        }
        MethodHandle write =
                LOOKUP.findVirtual(GraphWriter.class, "write" + unboxed, methodType(void.class, slot.type()));
        return MethodHandles.permuteArguments(write, type, 1, 0);
    }

    /** Takes the reader, and returns the field's value. */
    private static MethodHandle valueReader(Fields.Slot slot) throws ReflectiveOperationException {
        String unboxed = UNBOXED.get(slot.type());
        return unboxed == null
                ? LOOKUP.bind(slot, "read", methodType(Object.class, GraphReader.class))
                        .asType(methodType(slot.type(), GraphReader.class))
                : LOOKUP.findVirtual(GraphReader.class, "read" + unboxed, methodType(slot.type()));
    }
}
