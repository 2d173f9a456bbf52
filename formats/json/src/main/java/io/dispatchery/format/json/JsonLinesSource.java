package io.dispatchery.format.json;

import io.dispatchery.client.FileSource;
import io.dispatchery.client.Pair;
import io.dispatchery.client.Source;
import io.dispatchery.format.text.TextOptions;
import java.nio.file.Path;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;

/** JSON Lines files as records. An error names the option that settles it. Immutable. */
public final class JsonLinesSource<T> implements Source<T> {
    private final List<Path> paths;
    private final JsonReadFormat<T> format;

    JsonLinesSource(List<Path> paths, JsonReadFormat<T> format) {
        this.paths = paths;
        this.format = format;
    }

    /** Reads null for any field whose key an object lacks. Without this, only an {@code Optional}'s key may be missing. */
    public JsonLinesSource<T> missingAsNull() {
        return new JsonLinesSource<>(paths, new JsonReadFormat<>(format.type(), format.text(), true));
    }

    /** The mark before the decimals, {@code '.'} or {@code ','}, of numbers that are written as strings. */
    public JsonLinesSource<T> decimalMark(char mark) {
        return with(format.text().withDecimalMark(mark));
    }

    /** The {@link DateTimeFormatter} pattern of every {@code LocalDate}, in place of ISO 8601. */
    public JsonLinesSource<T> dateFormat(String pattern) {
        return with(format.text().withDateFormat(pattern));
    }

    /** The {@link DateTimeFormatter} pattern of every date with a time, in place of ISO 8601. */
    public JsonLinesSource<T> timestampFormat(String pattern) {
        return with(format.text().withTimestampFormat(pattern));
    }

    /** The first of the hundred years that a year of two digits may mean. Until this is said, such a year is refused. */
    public JsonLinesSource<T> twoDigitYearsFrom(int year) {
        return with(format.text().withTwoDigitYearsFrom(year));
    }

    /** The time zone of timestamps that name none, or only give a name such as BST. */
    public JsonLinesSource<T> zone(ZoneId zone) {
        return with(format.text().withZone(zone));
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
        return FileSource.of("jsonLines", paths, format);
    }

    private JsonLinesSource<T> with(TextOptions text) {
        return new JsonLinesSource<>(paths, new JsonReadFormat<>(format.type(), text, format.missingAsNull()));
    }
}
