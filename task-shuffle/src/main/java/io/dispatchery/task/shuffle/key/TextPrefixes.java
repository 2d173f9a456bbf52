package io.dispatchery.task.shuffle.key;

/** Numbers that order strings: of two strings with different numbers, the one with the lower comes first. */
enum TextPrefixes {
    /** For the order of {@link String#compareTo}. */
    BY_CHAR,
    BY_CODE_POINT;

    /** How many bits say where a string leaves another, and on which side. */
    private static final int PLACE_BITS = 10;

    private static final int MOST_SHARED = (1 << (PLACE_BITS - 1)) - 1;

    /** From the string's first eight bytes. */
    long of(String text) {
        return bytesFrom(text, 0) ^ Long.MIN_VALUE;
    }

    /**
     * From where the string first differs from a reference, and from its bytes there. The more it shares with the reference, the
     * nearer it is to zero. So strings are told apart past a start that they share, which need not be known beforehand.
     */
    long near(String reference, String text) {
        int shared = sharedLength(reference, text);
        int side = unitAt(text, shared) - unitAt(reference, shared);
        if (side == 0 || shared >= MOST_SHARED) {
            return 0;
        }
        long place = side < 0 ? shared - MOST_SHARED : MOST_SHARED - shared;
        return place << (Long.SIZE - PLACE_BITS) | bytesFrom(text, shared) >>> PLACE_BITS;
    }

    private int sharedLength(String first, String second) {
        int most = Math.min(MOST_SHARED + 1, Math.min(first.length(), second.length()));
        int length = 0;
        while (length < most && first.charAt(length) == second.charAt(length)) {
            length++;
        }
        // The halves of a surrogate pair are one code point.
        boolean inPair = this == BY_CODE_POINT && length > 0 && unitAt(first, length - 1) != unitAt(second, length - 1);
        return inPair ? length - 1 : length;
    }

    /** Is -1 at the end. */
    private int unitAt(String text, int index) {
        return index == text.length() ? -1 : this == BY_CODE_POINT ? text.codePointAt(index) : text.charAt(index);
    }

    /** The eight bytes of the text from this index, with each unit encoded as UTF-8 encodes a code point. */
    private long bytesFrom(String text, int from) {
        long bytes = 0;
        int free = Long.SIZE;
        for (int at = from; at < text.length() && free > 0; ) {
            int unit = unitAt(text, at);
            at += Character.charCount(unit);
            int following = unit < 0x80 ? 0 : unit < 0x800 ? 1 : unit < 0x10000 ? 2 : 3;
            int lead = following == 0 ? unit : (0xFF80 >> following & 0xFF) | unit >> (6 * following);
            free -= Byte.SIZE;
            bytes |= (long) lead << free;
            while (following-- > 0 && free > 0) {
                free -= Byte.SIZE;
                bytes |= (long) (0x80 | (unit >> (6 * following) & 0x3F)) << free;
            }
        }
        return bytes;
    }
}
