package io.dispatchery.client;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.function.SerializableCallable;
import io.dispatchery.client.io.InputFile;
import io.dispatchery.client.io.ReadFormat;
import io.dispatchery.client.io.RecordReader;
import io.dispatchery.client.storage.FileCopies;
import io.dispatchery.client.storage.FileCutter;
import io.dispatchery.client.storage.FileRange;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Files of one format, on any {@code java.nio.file} file system. It lists them, cuts the large ones, decompresses, retries
 * passing errors, and fails a job whose files change. Immutable.
 */
public final class FileSource<T> implements Source<T> {
    private final String name;
    private final List<Path> paths;
    private final ReadFormat<T> format;

    private FileSource(String name, List<Path> paths, ReadFormat<T> format) {
        this.name = requireNonNull(name);
        this.paths = List.copyOf(paths);
        this.format = requireNonNull(format);
    }

    /**
     * The records of each path in turn. A file that two paths mean is read twice.
     *
     * @param name what events and the console call the step
     * @param paths files, directories or globs
     */
    public static <T> FileSource<T> of(String name, List<Path> paths, ReadFormat<T> format) {
        return new FileSource<>(name, paths, format);
    }

    /** The same records, each with the {@linkplain InputFile#name name} of its file as its key. */
    public Source<Pair<String, T>> withFileNames() {
        return new Source<>() {
            @Override
            public List<Named<T>> splits(Context context) {
                return ranges(context).stream().map(Named::new).toList();
            }

            @Override
            public String name() {
                return FileSource.this.name();
            }
        };
    }

    @Override
    public String name() {
        return name + " " + (paths.size() == 1 ? paths.get(0).getFileName() : paths.size() + " paths");
    }

    @Override
    public List<? extends Split<T>> splits(Context context) {
        List<Whole<T>> splits = new ArrayList<>();
        for (FileRange<T> range : ranges(context)) {
            splits.add(new Whole<>(range));
        }
        return splits;
    }

    private List<FileRange<T>> ranges(Context context) {
        FileCopies.serve(context.rpc());
        FileCutter<T> cutter = new FileCutter<>(paths, format, context.classLoader());
        List<FileRange<T>> ranges = cutter.cut(context.splitSize(cutter.totalSize()));
        List<SerializableCallable<Object>> scans = new ArrayList<>();
        for (FileRange<T> range : ranges) {
            if (range.needsScan()) {
                scans.add(range::scan);
            }
        }
        return scans.isEmpty() ? ranges : FileRange.withScans(ranges, context.runAll(scans));
    }

    private record Whole<T>(FileRange<T> range) implements Split<T> {
        @Override
        public RecordReader<T> open(TaskContext context) {
            return range.open(context);
        }

        @Override
        public long size() {
            return range.size();
        }
    }

    private record Named<T>(FileRange<T> range) implements Split<Pair<String, T>> {
        @Override
        public RecordReader<Pair<String, T>> open(TaskContext context) {
            RecordReader<T> reader = range.open(context);
            String file = range.fileName();
            return new RecordReader<>() {
                @Override
                public @Nullable Pair<String, T> read() throws Exception {
                    T record = reader.read();
                    return record == null ? null : new Pair<>(file, record);
                }

                @Override
                public @Nullable String describePosition() throws Exception {
                    return reader.describePosition();
                }

                @Override
                public void close() throws Exception {
                    reader.close();
                }
            };
        }

        @Override
        public long size() {
            return range.size();
        }
    }
}
