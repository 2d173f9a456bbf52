package io.dispatchery.task.shuffle.key;

import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.task.shuffle.spill.SortOrder;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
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
    public long @Nullable [] prefixesAmong(List<?> keys) {
        if (basis == Basis.UNKNOWN || !(firstPartOf(keys.get(0)) instanceof String first)) {
            return null;
        }
        String[] texts = new String[keys.size()];
        String common = first;
        for (int i = 0; i < texts.length; i++) {
            if (!(firstPartOf(keys.get(i)) instanceof String text)) {
                return null;
            }
            texts[i] = text;
            common = text.startsWith(common) ? common : commonStart(common, text);
        }
        // The halves of a surrogate pair are one code point.
        int from = common.length()
                - (!common.isEmpty() && Character.isHighSurrogate(common.charAt(common.length() - 1)) ? 1 : 0);
        long[] prefixes = new long[texts.length];
        for (int i = 0; i < texts.length; i++) {
            prefixes[i] = textPrefix(texts[i], from) ^ (reversed ? -1 : 0);
        }
        return prefixes;
    }

    private static String commonStart(String first, String second) {
        int length = 0;
        while (length < second.length() && first.charAt(length) == second.charAt(length)) {
            length++;
        }
        return first.substring(0, length);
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
            return textPrefix(text, 0);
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

    /** The eight bytes of the text from this index, with each unit of the order encoded as UTF-8 encodes a code point. */
    private long textPrefix(String text, int from) {
        long prefix = 0;
        int free = Long.SIZE;
        for (int at = from; at < text.length() && free > 0; ) {
            int unit = basis == Basis.CODE_POINTS ? text.codePointAt(at) : text.charAt(at);
            at += Character.charCount(unit);
            int following = unit < 0x80 ? 0 : unit < 0x800 ? 1 : unit < 0x10000 ? 2 : 3;
            int lead = following == 0 ? unit : (0xFF80 >> following & 0xFF) | unit >> (6 * following);
            free -= Byte.SIZE;
            prefix |= (long) lead << free;
            while (following-- > 0 && free > 0) {
                free -= Byte.SIZE;
                prefix |= (long) (0x80 | (unit >> (6 * following) & 0x3F)) << free;
            }
        }
        return prefix ^ Long.MIN_VALUE;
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
