package io.dispatchery.core.serializer.object;

import io.dispatchery.core.serializer.field.Fields;
import io.dispatchery.core.serializer.field.HotFields;
import io.dispatchery.core.serializer.graph.GraphCopier;
import io.dispatchery.core.serializer.graph.GraphReader;
import io.dispatchery.core.serializer.graph.GraphWriter;
import io.dispatchery.core.serializer.graph.Shape;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.RecordComponent;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A record. As in Java serialization, it is read from its fields and made by its canonical constructor. */
public final class RecordShape extends Shape {
    private final Constructor<?> constructor;
    private final Field[] fields;
    private final Fields.Slot[] slots;
    private final boolean allScalar;

    /** Null if the record can hold objects of the user's, since handles would add to the stack at each level of nesting. */
    private final @Nullable HotFields hot;

    private RecordShape(Class<?> type, String layout, Field[] fields, Constructor<?> constructor) {
        super(type, layout, Identity.AFTER_CONTENTS);
        this.constructor = constructor;
        this.fields = fields;
        slots = new Fields.Slot[fields.length];
        boolean scalar = true;
        boolean flat = true;
        for (int i = 0; i < fields.length; i++) {
            slots[i] = new Fields.Slot(type, fields[i].getName(), fields[i].getType(), false);
            scalar &= slots[i].isScalar();
            flat &= slots[i].isLeaf();
        }
        allScalar = scalar;
        hot = flat ? new HotFields(List.of(slots)) : null;
    }

    /** Returns null if the record is closed to reflection. */
    public static @Nullable Shape of(Class<?> type) {
        RecordComponent[] components = type.getRecordComponents();
        Field[] fields = new Field[components.length];
        Class<?>[] types = new Class<?>[components.length];
        StringBuilder layout = new StringBuilder("record ");
        try {
            for (int i = 0; i < components.length; i++) {
                fields[i] = type.getDeclaredField(components[i].getName());
                types[i] = components[i].getType();
                layout.append(types[i].getName()).append(' ').append(fields[i].getName());
                if (!fields[i].trySetAccessible()) {
                    return null;
                }
            }
            Constructor<?> constructor = type.getDeclaredConstructor(types);
            return constructor.trySetAccessible()
                    ? new RecordShape(type, layout.toString(), fields, constructor)
                    : null;
        } catch (NoSuchFieldException | NoSuchMethodException e) {
            throw new LinkageError("the record " + type.getName() + " lacks a member that every record has", e);
        }
    }

    @Override
    public void write(Object value, GraphWriter out) throws Throwable {
        MethodHandle handle = hot == null ? null : hot.writer();
        if (handle != null) {
            handle.invokeExact(value, out);
            return;
        }
        for (int i = 0; i < fields.length; i++) {
            slots[i].write(fields[i].get(value), out);
        }
    }

    @Override
    public Object read(GraphReader in) throws Throwable {
        MethodHandle handle = hot == null ? null : hot.maker(constructor);
        if (handle != null) {
            return handle.invokeExact(in);
        }
        @Nullable Object[] parts = new Object[fields.length];
        for (int i = 0; i < parts.length; i++) {
            parts[i] = slots[i].read(in);
        }
        return constructor.newInstance(parts);
    }

    @Override
    public Object copy(Object value, GraphCopier copier) throws ReflectiveOperationException {
        @Nullable Object[] parts = frozenParts(value);
        boolean same = true;
        for (int i = 0; i < parts.length; i++) {
            Object copy = copier.copy(parts[i]);
            same &= copy == parts[i];
            parts[i] = copy;
        }
        return same || copier.hasGivenUp() ? value : constructor.newInstance(parts);
    }

    @Override
    public @Nullable Object[] frozenParts(Object value) throws IllegalAccessException {
        if (allScalar) {
            return NO_PARTS;
        }
        @Nullable Object[] parts = new Object[fields.length];
        for (int i = 0; i < parts.length; i++) {
            parts[i] = fields[i].get(value);
        }
        return parts;
    }
}
