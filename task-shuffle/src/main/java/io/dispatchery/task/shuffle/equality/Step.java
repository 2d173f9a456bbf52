package io.dispatchery.task.shuffle.equality;

import java.lang.reflect.Field;
import java.math.BigDecimal;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A way from one value to another that gives the same result in every JVM. */
sealed interface Step {
    /** Gives null for a value that the step does not apply to. */
    @Nullable
    Object apply(Object value);

    /** Reads a field, which has been made accessible. */
    record Read(Field field) implements Step {
        @Override
        public @Nullable Object apply(Object value) {
            try {
                return field.getDeclaringClass().isInstance(value) ? field.get(value) : null;
            } catch (IllegalAccessException e) {
                throw new IllegalStateException(field + " was made accessible", e);
            }
        }

        @Override
        public String toString() {
            return field.getName();
        }
    }

    /** What the JDK derives from a value. */
    enum Derive implements Step {
        CLASS,
        LOWER_CASE,
        UPPER_CASE,
        TRIMMED,
        /** What {@link String#equalsIgnoreCase} compares. */
        FOLDED_CASE,
        /** What {@link BigDecimal#compareTo} compares. */
        WITHOUT_SCALE;

        @Override
        public @Nullable Object apply(Object value) {
            return switch (this) {
                case CLASS -> value.getClass();
                case LOWER_CASE -> value instanceof String text ? text.toLowerCase(Locale.ROOT) : null;
                case UPPER_CASE -> value instanceof String text ? text.toUpperCase(Locale.ROOT) : null;
                case TRIMMED -> value instanceof String text ? text.trim() : null;
                case FOLDED_CASE -> value instanceof String text ? fold(text) : null;
                case WITHOUT_SCALE -> value instanceof BigDecimal number ? number.stripTrailingZeros() : null;
            };
        }

        private static String fold(String text) {
            int bits = 0;
            for (int at = 0; at < text.length(); at++) {
                bits |= text.charAt(at);
            }
            return bits < 0x80 ? text.toLowerCase(Locale.ROOT) : foldEachCodePoint(text);
        }

        private static String foldEachCodePoint(String text) {
            StringBuilder folded = new StringBuilder(text.length());
            for (int at = 0; at < text.length(); ) {
                int point = text.codePointAt(at);
                folded.appendCodePoint(Character.toLowerCase(Character.toUpperCase(point)));
                at += Character.charCount(point);
            }
            return folded.toString();
        }
    }
}
