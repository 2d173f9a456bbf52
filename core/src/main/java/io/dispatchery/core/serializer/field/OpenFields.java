package io.dispatchery.core.serializer.field;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The fields of a class that is open to reflection: all that are neither static nor transient. */
public final class OpenFields extends Fields {
    private final Field[] fields;
    private final List<Field> transients;
    private final boolean allFinal;

    private OpenFields(Class<?> owner, Map<Slot, Field> fields, List<Field> transients, boolean allFinal) {
        super(owner, new ArrayList<>(fields.keySet()));
        this.fields = fields.values().toArray(new Field[0]);
        this.transients = transients;
        this.allFinal = allFinal;
    }

    /** Returns null if the class has such a field and is closed. */
    public static @Nullable Fields of(Class<?> type) {
        Map<Slot, Field> fields = new TreeMap<>();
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

    @Override
    public @Nullable Object get(Object target, int index) throws IllegalAccessException {
        return fields[index].get(target);
    }

    @Override
    public void set(Object target, int index, @Nullable Object value) throws ReflectiveOperationException {
        try {
            fields[index].set(target, value);
        } catch (IllegalArgumentException wrongType) {
            fields[index].set(target, Misfits.convert(slots.get(index), value));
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
