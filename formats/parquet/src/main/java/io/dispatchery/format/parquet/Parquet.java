package io.dispatchery.format.parquet;

import io.dispatchery.client.FileSink;
import io.dispatchery.format.record.RecordType;
import java.nio.file.Path;
import java.util.List;

/**
 * Reads and writes Parquet files as records or beans, with a column for each field.
 *
 * <pre>{@code
 * Dataset<Sale> sales = cluster.read(Parquet.source(path, Sale.class));
 * sales.write(Parquet.sink(directory, Sale.class));
 * }</pre>
 *
 * <p>A type that has a field which no column can hold is refused with an {@link IllegalArgumentException}.
 */
public final class Parquet {
    private Parquet() {}

    /** The rows of a file, a directory or a glob. Only the columns that the type has a field for are read. */
    public static <T> ParquetSource<T> source(Path path, Class<T> type) {
        return source(List.of(path), type);
    }

    /** The rows of each path in turn. */
    public static <T> ParquetSource<T> source(List<Path> paths, Class<T> type) {
        return new ParquetSource<>(List.copyOf(paths), checked(type), false);
    }

    /** Writes the records with {@linkplain ParquetWriteOptions#defaults the default options}. No value is rounded. */
    public static <T> FileSink<T> sink(Path directory, Class<T> type) {
        return sink(directory, type, ParquetWriteOptions.defaults());
    }

    public static <T> FileSink<T> sink(Path directory, Class<T> type, ParquetWriteOptions options) {
        return FileSink.of("parquet", directory, new ParquetWriteFormat<>(checked(type), options));
    }

    private static <T> Class<T> checked(Class<T> type) {
        Schemas.of(RecordType.of(type), ParquetWriteOptions.defaults());
        return type;
    }
}
