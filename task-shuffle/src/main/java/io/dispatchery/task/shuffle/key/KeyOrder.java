package io.dispatchery.task.shuffle.key;

import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.task.shuffle.spill.SortOrder;
import java.time.Instant;
import java.util.Comparator;
import java.util.UUID;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The order of a comparator. It knows prefixes for the natural order of common classes, for the order of code points,
 * and for their reverses. For one thread.
 */
public final class KeyOrder implements SortOrder {
    /** The order of strings by code point, which is that of their UTF-8 bytes. */
    public static final Comparator<String> CODE_POINTS = CodePoints.ORDER;

    private final Comparator<Object> comparator;
    private final Basis basis;
    private final boolean reversed;

    /** Gives the part of a key that is compared first, from which its prefix is taken. */
    private final UnaryOperator<@Nullable Object> firstPart;

    /** An earlier key, and the class that its prefix was taken from. */
    private @Nullable Object earlier;

    private @Nullable Class<?> earlierType;

    private enum Basis {
        NATURAL,
        CODE_POINTS,
        FIRST_FIELD,
        UNKNOWN
    }

    /** The order of a comparator. Under the natural order, null comes first. */
    public KeyOrder(Comparator<?> comparator) {
        this(comparator, key -> key);
    }

    /** As {@link #KeyOrder(Comparator)}, for keys whose natural order may go first by that of a part. */
    @SuppressWarnings("unchecked") // It is only given keys of its type.
    public KeyOrder(Comparator<?> comparator, UnaryOperator<@Nullable Object> firstPart) {
        this.comparator = (Comparator<Object>) comparator;
        this.firstPart = firstPart;
        reversed = comparator.equals(Comparator.reverseOrder()) || comparator.equals(CODE_POINTS.reversed());
        Comparator<?> forward = reversed ? comparator.reversed() : comparator;
        basis = forward.equals(Comparator.naturalOrder())
                ? Basis.NATURAL
                : forward.equals(CODE_POINTS) ? Basis.CODE_POINTS : Basis.UNKNOWN;
    }

    /** The order of a comparator that goes first by the natural order of a field, with null lowest. */
    @SuppressWarnings("unchecked") // It is only given keys of its type.
    public KeyOrder(Comparator<?> comparator, UnaryOperator<@Nullable Object> firstField, boolean descending) {
        this.comparator = (Comparator<Object>) comparator;
        this.firstPart = firstField;
        reversed = descending;
        basis = Basis.FIRST_FIELD;
    }

    @Override
    public long prefix(@Nullable Object key) {
        if (basis == Basis.UNKNOWN) {
            return 0;
        }
        long prefix = forwardPrefix(firstPartOf(key));
        return reversed ? ~prefix : prefix;
    }

    @Override
    public boolean isSettledByPrefix(@Nullable Object key) {
        return basis == Basis.NATURAL && (key instanceof Long || key instanceof Integer || key instanceof Double);
    }

    @Override
    public @Nullable ToLongFunction<@Nullable Object> prefixesNear(@Nullable Object key) {
        if (basis == Basis.UNKNOWN || !(firstPartOf(key) instanceof String reference)) {
            return null;
        }
        return other -> {
            Object part = firstPartOf(other);
            long prefix = part instanceof String text ? texts().near(reference, text) : forwardPrefix(part);
            return reversed ? ~prefix : prefix;
        };
    }

    @Override
    public int compare(@Nullable Object first, @Nullable Object second) {
        if (basis == Basis.UNKNOWN || basis == Basis.FIRST_FIELD) {
            return comparator.compare(first, second);
        } else if (first == null || second == null) {
            return (reversed ? -1 : 1) * Boolean.compare(first != null, second != null);
        }
        try {
            return comparator.compare(first, second);
        } catch (ClassCastException e) {
            String types = first.getClass().getTypeName()
                    + (first.getClass() == second.getClass()
                            ? ""
                            : " and " + second.getClass().getTypeName());
            throw new PermanentFailureException("keys of " + types + " have no natural order; give a comparator", e);
        }
    }

    /** Prefixes of different classes say nothing of each other, so such keys must show that they can be compared. */
    @Override
    public void requireComparable(@Nullable Object key) {
        Object first = basis == Basis.UNKNOWN ? null : firstPartOf(key);
        if (first != null && first.getClass() != earlierType) {
            int unused = compare(earlierType == null ? key : earlier, key);
            earlier = key;
            earlierType = first.getClass();
        }
    }

    private @Nullable Object firstPartOf(@Nullable Object key) {
        boolean isPlain = basis != Basis.FIRST_FIELD && (key instanceof Number || key instanceof String);
        return isPlain ? key : firstPart.apply(key);
    }

    private long forwardPrefix(@Nullable Object key) {
        if (key instanceof Long number) {
            return number;
        } else if (key instanceof String text) {
            return texts().of(text);
        } else if (key instanceof Integer || key instanceof Short || key instanceof Byte) {
            return ((Number) key).longValue();
        } else if (key instanceof Double || key instanceof Float) {
            long bits = Double.doubleToLongBits(((Number) key).doubleValue());
            return bits < 0 ? bits ^ Long.MAX_VALUE : bits;
        } else if (key instanceof Instant instant) {
            return instant.getEpochSecond();
        } else if (key instanceof UUID id) {
            return id.getMostSignificantBits();
        }
        return key == null ? Long.MIN_VALUE : 0;
    }

    private TextPrefixes texts() {
        return basis == Basis.CODE_POINTS ? TextPrefixes.BY_CODE_POINT : TextPrefixes.BY_CHAR;
    }

    private enum CodePoints implements Comparator<String> {
        ORDER;

        @Override
        public int compare(String first, String second) {
            if (hasNoSurrogatePair(first) && hasNoSurrogatePair(second)) {
                return first.compareTo(second);
            }
            for (int at = 0; at < first.length() && at < second.length(); ) {
                int point = first.codePointAt(at);
                if (point != second.codePointAt(at)) {
                    return point - second.codePointAt(at);
                }
                at += Character.charCount(point);
            }
            return first.length() - second.length();
        }

        /** Takes constant time for Latin-1 text. */
        private static boolean hasNoSurrogatePair(String text) {
            return text.codePointCount(0, text.length()) == text.length();
        }
    }
}
