package io.dispatchery.format.parquet;

import io.dispatchery.client.FileSource;
import io.dispatchery.client.Pair;
import io.dispatchery.client.Source;
import io.dispatchery.client.io.FileSplit;
import io.dispatchery.client.io.ReadFormat;
import io.dispatchery.client.io.RecordReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Parquet files as records. Each file is matched with the record on its own, so their schemas may differ. Immutable. */
public final class ParquetSource<T> implements Source<T> {
    private final List<Path> paths;
    private final Format<T> format;

    ParquetSource(List<Path> paths, Class<T> type, boolean missingAsNull) {
        this.paths = paths;
        this.format = new Format<>(type, missingAsNull);
    }

    /** Reads null for a field whose column a file lacks. */
    public ParquetSource<T> missingAsNull() {
        return new ParquetSource<>(paths, format.type(), true);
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
        return FileSource.of("parquet", paths, format);
    }

    private record Format<T>(Class<T> type, boolean missingAsNull) implements ReadFormat<T> {
        @Override
        public RecordReader<T> open(FileSplit split) throws IOException {
            return new RowGroups<>(split, type, missingAsNull);
        }
    }
}
