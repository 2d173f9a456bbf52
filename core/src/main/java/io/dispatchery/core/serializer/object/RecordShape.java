package io.dispatchery.core.serializer.object;

import io.dispatchery.core.serializer.field.Fields;
import io.dispatchery.core.serializer.field.Misfits;
import io.dispatchery.core.serializer.graph.GraphCopier;
import io.dispatchery.core.serializer.graph.GraphReader;
import io.dispatchery.core.serializer.graph.GraphWriter;
import io.dispatchery.core.serializer.graph.Shape;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.RecordComponent;
import org.jspecify.annotations.Nullable;

/** A record. As in Java serialization, it is read from its fields and made by its canonical constructor. */
public final class RecordShape extends Shape {
    private final Constructor<?> constructor;
    private final Field[] fields;
    private final Fields.Slot[] slots;
    private final boolean allScalar;

    private RecordShape(Class<?> type, String layout, Field[] fields, Constructor<?> constructor) {
        super(type, layout, Identity.AFTER_CONTENTS);
        this.constructor = constructor;
        this.fields = fields;
        slots = new Fields.Slot[fields.length];
        boolean scalar = true;
        for (int i = 0; i < fields.length; i++) {
            slots[i] = new Fields.Slot(type, fields[i].getName(), fields[i].getType(), false);
            scalar &= slots[i].isScalar();
        }
        allScalar = scalar;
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
    public void write(Object value, GraphWriter out) throws IllegalAccessException {
        for (int i = 0; i < fields.length; i++) {
            slots[i].write(fields[i].get(value), out);
        }
    }

    @Override
    public Object read(GraphReader in) throws ReflectiveOperationException {
        @Nullable Object[] parts = new Object[fields.length];
        for (int i = 0; i < parts.length; i++) {
            parts[i] = Misfits.fit(slots[i], in.read());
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
