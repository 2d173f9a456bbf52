package io.dispatchery.format.csv;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Where a byte of CSV stands, as far as that decides whether a line break ends a row. */
enum Quoting {
    /** Only spaces have come since the last separator or line break, so a quote would open the cell. */
    CELL_START,
    /** A quote would be an ordinary character. */
    UNQUOTED,
    QUOTED,
    /** The last byte closed the quotes, unless another quote follows at once. */
    JUST_CLOSED;

    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long ONES = 0x0101010101010101L;

    /** The state after these bytes. It goes from quote to quote, and looks at little else. */
    Quoting after(byte[] bytes, int from, int to, char separator) {
        Quoting state = this;
        for (int at = from; at < to; ) {
            int quote = nextQuote(bytes, at, to);
            if (state != QUOTED && quote > at) {
                state = state.afterUnquoted(bytes, at, quote, separator);
            }
            if (quote < to && state != UNQUOTED) {
                state = state == QUOTED ? JUST_CLOSED : QUOTED;
            }
            at = quote + 1;
        }
        return state;
    }

    private Quoting afterUnquoted(byte[] bytes, int from, int to, char separator) {
        for (int at = to - 1; at >= from; at--) {
            int next = bytes[at] & 0xFF;
            if (next == separator || next == '\n' || next == '\r') {
                return CELL_START;
            } else if (next > ' ') {
                return UNQUOTED;
            }
        }
        return this == CELL_START ? CELL_START : UNQUOTED;
    }

    /** The index of the next quote, or the end. It tests eight bytes at a time. */
    private static int nextQuote(byte[] bytes, int from, int to) {
        int at = from;
        for (; at <= to - Long.BYTES; at += Long.BYTES) {
            long others = (long) WORDS.get(bytes, at) ^ (ONES * '"');
            long quotes = (others - ONES) & ~others & (ONES << 7);
            if (quotes != 0) {
                return at + Long.numberOfTrailingZeros(quotes) / Byte.SIZE;
            }
        }
        while (at < to && bytes[at] != '"') {
            at++;
        }
        return at;
    }
}
