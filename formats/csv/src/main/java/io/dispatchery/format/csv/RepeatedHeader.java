package io.dispatchery.format.csv;

import java.util.BitSet;

/** Notices a row that holds the header's names, in any order and case, as where exports were joined. */
final class RepeatedHeader {
    private final String[] names;
    private final long count;
    private final boolean headerIsQuoted;
    private final boolean isWatched;
    private final BitSet seen = new BitSet();
    private boolean possible;
    private boolean inOrder;

    RepeatedHeader(Layout layout, ReadOptions options) {
        names = layout.names().toArray(String[]::new);
        count = layout.names().stream().filter(name -> !name.isEmpty()).count();
        headerIsQuoted = layout.headerIsQuoted();
        isWatched = options.header && !Boolean.FALSE.equals(options.skipRepeatedHeaders);
    }

    void begin() {
        seen.clear();
        possible = isWatched;
        inOrder = true;
    }

    /** Takes a cell without the spaces around it. Quotes that the header lacks mark the row as data. */
    void cell(int column, char[] text, int from, int to, boolean quoted) {
        if (!possible || from == to) {
            return;
        }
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
                    && Character.toLowerCase(name.charAt(0)) == Character.toLowerCase(text[from])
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
