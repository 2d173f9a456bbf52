package io.dispatchery.format.csv;

import io.dispatchery.client.FileSource;
import io.dispatchery.client.Pair;
import io.dispatchery.client.Source;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.function.Consumer;

/** CSV files as records. An option is needed only where a file could be read two ways, and the error names it. Immutable. */
public final class CsvSource<T> implements Source<T> {
    private final List<Path> paths;
    private final Class<T> type;
    private final ReadOptions options;

    CsvSource(List<Path> paths, Class<T> type, ReadOptions options) {
        this.paths = paths;
        this.type = type;
        this.options = options;
    }

    /** The encoding of files that have no byte-order mark. The default is UTF-8. */
    public CsvSource<T> charset(Charset charset) {
        return with(next -> next.charsetName = charset.name());
    }

    /** What parts the cells. The default is whichever of comma, semicolon, tab and {@code |} fits the header. */
    public CsvSource<T> separator(char separator) {
        return with(next -> next.separator = Cells.checkedSeparator(separator));
    }

    /** The files have no header, and a column for each field, in the fields' order. */
    public CsvSource<T> withoutHeader() {
        return with(next -> next.header = false);
    }

    /** The line of each file, counted from 1, on which the header starts. The lines above it are skipped. */
    public CsvSource<T> headerLine(int line) {
        if (line < 1 || line > LayoutSearch.MOST_LINES) {
            throw new IllegalArgumentException(
                    "the header's line must be from 1 to " + LayoutSearch.MOST_LINES + ", not " + line);
        }
        return with(next -> next.headerLine = line);
    }

    /** Whether a row that repeats the header is skipped, or is data. Until this is said, it is refused. */
    public CsvSource<T> skipRepeatedHeaders(boolean skip) {
        return with(next -> next.skipRepeatedHeaders = skip);
    }

    /** The mark before the decimals, {@code '.'} or {@code ','}. The other one, or a space, may then part thousands. */
    public CsvSource<T> decimalMark(char mark) {
        return with(next -> next.text = options.text.withDecimalMark(mark));
    }

    /** The {@link DateTimeFormatter} pattern of every {@code LocalDate}, in place of ISO 8601. */
    public CsvSource<T> dateFormat(String pattern) {
        return with(next -> next.text = options.text.withDateFormat(pattern));
    }

    /** The {@link DateTimeFormatter} pattern of every date with a time, in place of ISO 8601. */
    public CsvSource<T> timestampFormat(String pattern) {
        return with(next -> next.text = options.text.withTimestampFormat(pattern));
    }

    /** The first of the hundred years that a year of two digits may mean. Until this is said, such a year is refused. */
    public CsvSource<T> twoDigitYearsFrom(int year) {
        return with(next -> next.text = options.text.withTwoDigitYearsFrom(year));
    }

    /** The time zone of timestamps that name none, or only give a name such as BST. */
    public CsvSource<T> zone(ZoneId zone) {
        return with(next -> next.text = options.text.withZone(zone));
    }

    /** Cells that mean null, as an empty one does. In quotes, they are still text for a {@code String}. */
    public CsvSource<T> nullValues(String... values) {
        return with(next -> next.nullValues = List.of(values));
    }

    /** Reads null for a field whose column a file lacks, and for the cells that a short row lacks. */
    public CsvSource<T> missingAsNull() {
        return with(next -> next.missingAsNull = true);
    }

    /** Keeps the spaces around text that is not in quotes. */
    public CsvSource<T> keepSpaces() {
        return with(next -> next.keepSpaces = true);
    }

    /** Whether a last row that starts with the word Total is skipped, or is data. Until this is said, it is refused. */
    public CsvSource<T> lastRowIsTotal(boolean skip) {
        return with(next -> next.lastRowIsTotal = skip);
    }

    /** The same records, each with the name of its file as its key. */
    public Source<Pair<String, T>> withFileNames() {
        return files().withFileNames();
    }

    @Override
    public List<? extends Split<T>> splits(Context context) {
        return files().splits(context);
    }

    @Override
    public String name() {
        return files().name();
    }

    private FileSource<T> files() {
        return FileSource.of("csv", paths, new CsvReadFormat<>(type, options));
    }

    private CsvSource<T> with(Consumer<ReadOptions> change) {
        ReadOptions next = options.copy();
        change.accept(next);
        return new CsvSource<>(paths, type, next);
    }
}
