package io.dispatchery.format.csv;

import java.util.BitSet;

/** Notices a row that holds the header's names, in any order and case, as where exports were joined. */
final class RepeatedHeader {
    private final String[] names;
    private final long count;
    private final boolean headerIsQuoted;
    private final boolean isWatched;
    private final BitSet seen = new BitSet();
    private final BitSet initials = new BitSet();
    private boolean possible;
    private boolean inOrder;

    RepeatedHeader(Layout layout, ReadOptions options) {
        names = layout.names().toArray(String[]::new);
        count = layout.names().stream().filter(name -> !name.isEmpty()).count();
        headerIsQuoted = layout.headerIsQuoted();
        isWatched = options.header && !Boolean.FALSE.equals(options.skipRepeatedHeaders);
        initials.set('\uFEFF');
        for (String name : names) {
            if (!name.isEmpty()) {
                initials.set(Character.toLowerCase(name.charAt(0)));
                initials.set(Character.toUpperCase(name.charAt(0)));
            }
        }
    }

    void begin() {
        seen.clear();
        possible = isWatched;
        inOrder = true;
    }

    /** Takes a cell without the spaces around it. Quotes that the header lacks mark the row as data. */
    void cell(int column, char[] text, int from, int to, boolean quoted) {
        if (possible && from < to) {
            // The first character rules out nearly every row, at little cost.
            possible = initials.get(text[from]);
            if (possible) {
                match(column, text, from, to, quoted);
            }
        }
    }

    private void match(int column, char[] text, int from, int to, boolean quoted) {
        int start = from;
        int end = to;
        if (text[from] == '\uFEFF' && !quoted) {
            // Each export may have a byte-order mark, after which the parser takes quotes for text.
            int quotes = to - from > 2 && text[from + 1] == '"' ? 1 : 0;
            start += 1 + quotes;
            end -= quotes;
        }
        if (start < end) {
            int name = quoted && !headerIsQuoted ? -1 : unseenName(text, start, end);
            possible = name >= 0;
            inOrder &= name == column;
            if (possible) {
                seen.set(name);
            }
        }
    }

    private int unseenName(char[] text, int from, int to) {
        for (int i = 0; i < names.length; i++) {
            String name = names[i];
            if (name.length() == to - from
                    && !seen.get(i)
                    && name.equalsIgnoreCase(new String(text, from, to - from))) {
                return i;
            }
        }
        return -1;
    }

    boolean isFound() {
        return possible && seen.cardinality() == count;
    }

    /** Whether each name is in the column that it has in the header. */
    boolean isInOrder() {
        return inOrder;
    }
}
