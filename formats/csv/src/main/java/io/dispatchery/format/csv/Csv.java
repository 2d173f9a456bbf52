package io.dispatchery.format.csv;

import io.dispatchery.client.FileSink;
import io.dispatchery.format.record.Field;
import io.dispatchery.format.record.RecordType;
import io.dispatchery.format.record.Scalar;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Reads and writes CSV files as records or beans, with a column for each field.
 *
 * <pre>{@code
 * Dataset<Sale> sales = cluster.read(Csv.source(path, Sale.class));
 * sales.write(Csv.sink(directory, Sale.class));
 * }</pre>
 *
 * <p>A type that has a field which no cell can hold is refused with an {@link IllegalArgumentException}.
 */
public final class Csv {
    private Csv() {}

    /** The rows of a file, a directory or a glob. Each file's separator and header are found by the fields' names. */
    public static <T> CsvSource<T> source(Path path, Class<T> type) {
        return source(List.of(path), type);
    }

    /** The rows of each path in turn. */
    public static <T> CsvSource<T> source(List<Path> paths, Class<T> type) {
        return new CsvSource<>(List.copyOf(paths), flat(type), new ReadOptions());
    }

    /** Writes a header and then the records, in UTF-8, so that they read back equal. */
    public static <T> FileSink<T> sink(Path directory, Class<T> type) {
        return sink(directory, type, CsvWriteOptions.defaults());
    }

    public static <T> FileSink<T> sink(Path directory, Class<T> type, CsvWriteOptions options) {
        return FileSink.of("csv", directory, new CsvWriteFormat<>(flat(type), options));
    }

    /** The cells of one line, as a source would read them. The result is empty if the line's quotes are malformed. */
    public static Optional<List<String>> cells(String line, char separator) {
        return Cells.firstRow(line, Cells.checkedSeparator(separator)).map(Cells.Row::cells);
    }

    private static <T> Class<T> flat(Class<T> type) {
        for (Field field : RecordType.of(type).fields()) {
            if (!(field.type() instanceof Scalar)) {
                throw new IllegalArgumentException("the field " + field.name() + " of " + type.getName() + " holds "
                        + field.type() + ", which does not fit a CSV cell; flatten it, or use JSON Lines or Parquet");
            }
        }
        return type;
    }
}
