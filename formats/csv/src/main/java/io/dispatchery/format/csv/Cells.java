package io.dispatchery.format.csv;

import de.siegmar.fastcsv.reader.CsvCallbackHandler;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import de.siegmar.fastcsv.reader.RecordType;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;

/**
 * Takes the cells of one row after another from FastCSV. A quote opens a cell only at its start, after any spaces, and
 * only spaces may follow the one that closes it. {@link Quoting} follows the same grammar.
 */
abstract class Cells extends CsvCallbackHandler<Cells> {
    /** The most characters that a cell may have. It bounds what a quote that is never closed can cost. */
    static final int MAX_LENGTH = 8 << 20;

    private long line;
    private int count;

    /** A row as text, and how many lines it takes. */
    record Row(List<String> cells, int lines) {
        boolean isEmpty() {
            return cells.stream().allMatch(String::isEmpty);
        }

        /** How many cells there are up to the last that is not empty. */
        int width() {
            int width = cells.size();
            while (width > 0 && cells.get(width - 1).isEmpty()) {
                width--;
            }
            return width;
        }
    }

    static char checkedSeparator(char separator) {
        if (separator > '~' || separator == '"' || separator == '\r' || separator == '\n') {
            throw new IllegalArgumentException("a separator is an ASCII character other than a quote or a line break");
        }
        return separator;
    }

    static CsvReader.CsvReaderBuilder parser(char separator) {
        return CsvReader.builder()
                .fieldSeparator(separator)
                .trimWhitespacesAroundQuotes(true)
                .allowUnclosedQuote(false)
                .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
                .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
                .maxBufferSize(MAX_LENGTH);
    }

    /** The first row of the text, or nothing if its quotes are malformed. */
    static Optional<Row> firstRow(String text, char separator) {
        return text.isEmpty()
                ? Optional.of(new Row(List.of(), 1))
                : rows(text, separator, 1).stream().findFirst();
    }

    /** The first rows of the text, up to this many, or up to one whose quotes are malformed. */
    static List<Row> rows(String text, char separator, int most) {
        List<Row> rows = new ArrayList<>();
        AsText handler = new AsText();
        Iterator<Cells> parsed = parser(separator).build(handler, text).iterator();
        try {
            while (rows.size() < most && parsed.hasNext()) {
                parsed.next();
                rows.add(new Row(handler.cells, handler.lines));
            }
            return rows;
        } catch (CsvParseException e) {
            return rows;
        }
    }

    static boolean isSpace(char next) {
        return (next <= ' ' || next > '~') && Character.isWhitespace(next);
    }

    /** Starts a row. */
    abstract void begin();

    /** Takes a cell. The characters are overwritten afterwards. */
    abstract void cell(int column, char[] text, int from, int to, boolean quoted);

    /** The line on which the row starts, counted from 1 where the parser began. */
    final long line() {
        return line;
    }

    /** How many cells of the row have been taken. */
    @Override
    protected final int getFieldCount() {
        return count;
    }

    @Override
    protected final void beginRecord(long startingLineNumber) {
        line = startingLineNumber;
        count = 0;
        begin();
    }

    @Override
    protected final void addField(char[] text, int offset, int length, boolean quoted) {
        cell(count++, text, offset, offset + length, quoted);
    }

    @Override
    protected final RecordType getRecordType() {
        return RecordType.DATA;
    }

    @Override
    protected final void setComment(char[] text, int offset, int length) {}

    @Override
    protected final void setEmpty() {}

    @Override
    protected final Cells buildRecord() {
        return this;
    }

    private static final class AsText extends Cells {
        List<String> cells = List.of();
        int lines;

        @Override
        void begin() {
            cells = new ArrayList<>();
            lines = 1;
        }

        @Override
        void cell(int column, char[] text, int from, int to, boolean quoted) {
            String cell = new String(text, from, to - from);
            cells.add(quoted ? cell : cell.strip());
            for (int i = from; quoted && i < to; i++) {
                lines += text[i] == '\r' || (text[i] == '\n' && (i == from || text[i - 1] != '\r')) ? 1 : 0;
            }
        }
    }
}
