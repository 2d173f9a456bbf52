package io.dispatchery.core.serializer.field;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The fields of a class that is open to reflection. */
public final class OpenFields extends Fields {
    /** Null stands for a field that exists only in the serialized form. */
    private final @Nullable Field[] fields;

    private final List<Field> transients;
    private final boolean allFinal;

    private OpenFields(Class<?> owner, Map<Slot, @Nullable Field> fields, List<Field> transients, boolean allFinal) {
        super(owner, new ArrayList<>(fields.keySet()));
        this.fields = fields.values().toArray(new Field[0]);
        this.transients = transients;
        this.allFinal = allFinal;
    }

    /** All fields that are neither static nor transient. Returns null if one of them is closed. */
    public static @Nullable Fields of(Class<?> type) {
        Map<Slot, @Nullable Field> fields = new TreeMap<>();
        List<Field> transients = new ArrayList<>();
        boolean allFinal = true;
        for (Field field : type.getDeclaredFields()) {
            int modifiers = field.getModifiers();
            if (Modifier.isStatic(modifiers)) {
                continue;
            }
            boolean open = field.trySetAccessible();
            allFinal &= open && Modifier.isFinal(modifiers);
            if (Modifier.isTransient(modifiers)) {
                transients.add(field);
            } else if (open) {
                fields.put(new Slot(type, field.getName(), field.getType(), false), field);
            } else {
                return null;
            }
        }
        return new OpenFields(type, fields, transients, allFinal);
    }

    /** The fields of a declared serialized form. Returns null if one of them is closed. */
    static @Nullable Fields of(Class<?> type, List<Slot> slots) {
        Map<Slot, @Nullable Field> fields = new TreeMap<>();
        for (Slot slot : slots) {
            Field field = slot.field();
            if (field != null && !field.trySetAccessible()) {
                return null;
            }
            fields.put(slot, field);
        }
        return new OpenFields(type, fields, List.of(), false);
    }

    @Override
    public @Nullable Object get(Object target, int index) throws IllegalAccessException {
        Field field = fields[index];
        return field == null ? slots.get(index).zero() : field.get(target);
    }

    @Override
    public void set(Object target, int index, @Nullable Object value) throws ReflectiveOperationException {
        Field field = fields[index];
        if (field != null) {
            field.set(target, Misfits.fit(slots.get(index), value));
        }
    }

    @Override
    public boolean isFrozen(Object target) throws IllegalAccessException {
        if (!allFinal) {
            return false;
        }
        for (Field field : transients) {
            if (field.get(target) != null) {
                return false;
            }
        }
        return true;
    }
}
