package io.dispatchery.format.record;

import java.lang.reflect.Array;
import java.util.AbstractList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A {@code List}, a {@code Set}, a {@code Collection} or an array. */
public record ListType(Class<?> type, ValueType element) implements ValueType {
    /** The value that has these elements. It may be the list itself. */
    public Object create(List<@Nullable Object> elements) {
        if (!type.isArray()) {
            return type.isInstance(elements) ? elements : new LinkedHashSet<>(elements);
        }
        Class<?> component = type.getComponentType();
        Object array = Array.newInstance(component, elements.size());
        for (int i = 0; i < elements.size(); i++) {
            Object next = elements.get(i);
            if (next == null && component.isPrimitive()) {
                throw BadValueException.noValue(component).atIndex(i);
            }
            Array.set(array, i, next);
        }
        return array;
    }

    public Collection<?> elementsOf(Object value) {
        if (value instanceof Collection<?> collection) {
            return collection;
        }
        return new AbstractList<@Nullable Object>() {
            @Override
            public @Nullable Object get(int index) {
                return Array.get(value, index);
            }

            @Override
            public int size() {
                return Array.getLength(value);
            }
        };
    }

    @Override
    public String toString() {
        return type.isArray() ? element + "[]" : type.getSimpleName() + "<" + element + ">";
    }
}
