package io.dispatchery.task.shuffle.spill;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;

/**
 * The fields of a class, as {@link Footprint} needs them.
 *
 * @param readable whether all of the references can be read
 */
record Layout(long shallowBytes, List<Field> references, boolean readable) {
    static final int HEADER = 16;

    /** Every value of Joda-Time refers to one of a few instances of these, each of which has thousands of parts. */
    private static final List<String> CONSTANTS = List.of("joda.time.Chronology", "joda.time.DateTimeZone");

    static Layout of(Class<?> type) {
        long bytes = HEADER;
        List<Field> references = new ArrayList<>();
        boolean readable = true;
        for (Class<?> level = type; level != null; level = level.getSuperclass()) {
            if (CONSTANTS.stream().anyMatch(level.getName()::endsWith)) {
                return new Layout(0, List.of(), true);
            }
            for (Field field : level.getDeclaredFields()) {
                if (!Modifier.isStatic(field.getModifiers())) {
                    bytes += Long.BYTES;
                    if (!field.getType().isPrimitive()) {
                        readable &= field.trySetAccessible();
                        references.add(field);
                    }
                }
            }
        }
        return new Layout(bytes, references, readable);
    }
}
