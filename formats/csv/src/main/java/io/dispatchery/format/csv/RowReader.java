package io.dispatchery.format.csv;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.client.io.FilePositions;
import io.dispatchery.client.io.FileSplit;
import io.dispatchery.client.io.RecordReader;
import io.dispatchery.client.text.BadByteException;
import io.dispatchery.client.text.LineReader;
import io.dispatchery.client.text.TextRange;
import io.dispatchery.format.record.BadValueException;
import io.dispatchery.format.record.RecordType;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** The records of one split. */
final class RowReader<T> implements RecordReader<T> {
    private final Class<T> type;
    private final FileSplit split;
    private final Layout layout;
    private final ReadOptions options;
    private final RowRange range;
    private final RowBinder row;
    private final CsvReader<Cells> parser;
    private final Iterator<Cells> rows;
    private boolean beforeHeader;

    /** Whether the parser already stands on the next row. */
    private boolean ahead;

    /** The line on which the last record starts, counted from 1 at the start of the range. */
    private long line;

    RowReader(Class<T> type, FileSplit split, Layout layout, ReadOptions options, Quoting quoting) throws IOException {
        this.type = type;
        this.split = split;
        this.layout = layout;
        this.options = options;
        range = new RowRange(split, layout, quoting);
        row = new RowBinder(RecordType.of(type), layout, options);
        parser = parse(range);
        rows = parser.iterator();
        beforeHeader = split.start() == 0;
    }

    private CsvReader<Cells> parse(InputStream bytes) {
        return Cells.parser(layout.separator())
                .build(row, new InputStreamReader(bytes, layout.charset().newDecoder()));
    }

    @Override
    public @Nullable T read() throws IOException {
        try {
            if (beforeHeader) {
                beforeHeader = false;
                parser.skipLines(layout.headerLines());
            }
            if (!ahead && !advance(rows)) {
                return null;
            }
            ahead = false;
            line = row.line();
            return row.isTotal() ? readTotal() : type.cast(row.record());
        } catch (BadValueException e) {
            throw located(e, row.line());
        } catch (CsvParseException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            } else if (e.getCause() instanceof RuntimeException cause) {
                throw cause;
            }
            throw located(malformed(e), row.line());
        } catch (UncheckedIOException e) {
            if (e.getCause() instanceof CharacterCodingException) {
                findBadByte();
            }
            throw e.getCause();
        }
    }

    @Override
    public String describePosition() throws IOException {
        return FilePositions.line(split.file(), split.start() == 0 ? 0 : range.start(), line);
    }

    /** Moves to the next row that is not skipped. */
    private boolean advance(Iterator<Cells> parsed) {
        while (parsed.hasNext()) {
            parsed.next();
            if (!row.isSkipped()) {
                return true;
            }
        }
        return false;
    }

    /** A row that is labelled as a total is data, unless it is the last of its file. */
    private @Nullable T readTotal() throws IOException {

        Object record = null;
        BadValueException fault = null;
        try {
            record = row.record();
        } catch (BadValueException e) {
            fault = e;
        }
        ahead = advance(rows);
        if (!ahead && !rowsFollowSplit()) {
            if (options.lastRowIsTotal != null) {
                return null;
            }
            fault = new BadValueException("the last row looks like a total of the others;"
                    + " skip it with lastRowIsTotal(true), or read it with lastRowIsTotal(false)");
        }
        if (fault != null) {
            throw located(fault, line);
        }
        return type.cast(record);
    }

    private boolean rowsFollowSplit() throws IOException {
        if (split.end() == FileSplit.END_OF_FILE) {
            return false;
        }
        try (CsvReader<Cells> rest = parse(split.file().open(range.offset()))) {
            return advance(rest.iterator());
        } catch (CsvParseException e) {
            // The split that has the malformed row reports it.
            return true;
        }
    }

    private BadValueException malformed(CsvParseException failure) {
        String message = String.valueOf(failure.getMessage());
        String doubling = "; a quote inside quotes is written twice";
        BadValueException problem;
        if (message.startsWith("Unclosed")) {
            problem = new BadValueException("a quote is never closed, or the file is cut short" + doubling);
        } else if (message.startsWith("Unexpected character after closing quote")) {
            problem = new BadValueException("text follows the quote that closes the cell" + doubling);
        } else if (message.startsWith("The maximum buffer size")) {
            problem = new BadValueException("the cell has more than " + Cells.MAX_LENGTH
                    + " characters, which is the limit; look for a quote that is never closed");
        } else {
            problem = new BadValueException(message, failure);
        }
        String column = row.currentColumn();
        return column == null ? problem : problem.in(column);
    }

    /** The JDK's decoder does not say where it failed, so the lines are read again by a reader that does. */
    private void findBadByte() throws IOException {
        FileSplit rest = new FileSplit(split.file(), split.start(), FileSplit.END_OF_FILE);
        try (LineReader lines = new LineReader(TextRange.open(rest, options.charset()))) {
            while (lines.read() != null) {
                // Only the failure is wanted.
            }
        } catch (BadByteException e) {
            throw new PermanentFailureException(String.valueOf(
                    e.withRemedy("name its encoding with charset(Charset)").getMessage()));
        }
    }

    private PermanentFailureException located(BadValueException problem, long line) throws IOException {
        long first = split.start() == 0 ? 1 : split.file().lineAt(range.start());
        return problem.at(split.file().name() + ", line " + (first + line - 1), "column");
    }

    @Override
    public void close() throws IOException {
        parser.close();
    }
}
