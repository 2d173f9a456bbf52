package io.dispatchery.client;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.function.SerializableFunction;
import io.dispatchery.client.io.Compression;
import io.dispatchery.client.io.WriteFormat;
import io.dispatchery.client.storage.Compressions;
import io.dispatchery.client.storage.DirectoryKey;
import io.dispatchery.client.storage.OutputDirectory;
import io.dispatchery.client.storage.PartFiles;
import io.dispatchery.client.storage.PartLayout;
import io.dispatchery.client.storage.PartWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A directory of files of one format, on any {@code java.nio.file} file system, with a file for each partition. Either the
 * whole output appears or none of it. The driver and every executor must see the directory. Immutable.
 */
public final class FileSink<T> implements Sink<T> {
    private final String name;
    private final Path directory;
    private final WriteFormat<T> format;
    private final @Nullable String compression;
    private final List<DirectoryKey<T>> keys;
    private final boolean replacing;

    private FileSink(
            String name,
            Path directory,
            WriteFormat<T> format,
            @Nullable String compression,
            List<DirectoryKey<T>> keys,
            boolean replacing) {
        this.name = requireNonNull(name);
        this.directory = requireNonNull(directory);
        this.format = requireNonNull(format);
        this.compression = compression;
        this.keys = List.copyOf(keys);
        this.replacing = replacing;
    }

    /**
     * Writes to a directory that is new or empty.
     *
     * @param name what events and the console call the step
     */
    public static <T> FileSink<T> of(String name, Path directory, WriteFormat<T> format) {
        return new FileSink<>(name, directory, format, null, List.of(), false);
    }

    /** Compresses each file with {@code gzip}, or with another {@link Compression} on the class path. */
    public FileSink<T> compressed(String compressionName) {
        if (!format.isCompressible()) {
            throw new IllegalArgumentException(
                    format.extension() + " files cannot be compressed whole, since they could not be read then");
        }
        return new FileSink<>(name, directory, format, requireNonNull(compressionName), keys, replacing);
    }

    /**
     * Puts each record in a directory {@code column=KEY}, as Hive and Spark do. The key is the text of what the function
     * returns, escaped. A second call makes directories inside those of the first.
     */
    public FileSink<T> partitionedBy(String column, SerializableFunction<? super T, ?> key) {
        List<DirectoryKey<T>> more = new ArrayList<>(keys);
        more.add(new DirectoryKey<>(column, requireNonNull(key)));
        return new FileSink<>(name, directory, format, compression, more, replacing);
    }

    /**
     * Replaces the output that the directory holds, once the new output is complete. The job may read the old one. A
     * directory that holds anything but part files and their bookkeeping is still refused.
     */
    public FileSink<T> replacing() {
        return new FileSink<>(name, directory, format, compression, keys, true);
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public Write<T, ?> begin(Context context) {
        Compression packing = compression == null
                ? null
                : Compressions.load(context.classLoader()).named(compression);
        String extension = format.extension() + (packing == null ? "" : packing.extension());
        OutputDirectory output = new OutputDirectory(directory, replacing, extension);
        return new Write<T, PartFiles>() {
            @Override
            public Writers<T, PartFiles> writers() {
                return new PartWriters<>(new PartLayout<>(output.staging(), format, packing, keys));
            }

            @Override
            public void commit(List<PartFiles> winners) {
                output.publish(winners);
            }

            @Override
            public void abort() {
                output.discard();
            }
        };
    }

    private record PartWriters<T>(PartLayout<T> layout) implements Writers<T, PartFiles> {
        @Override
        public Writer<T, PartFiles> open(TaskContext context) {
            PartWriter<T> parts = new PartWriter<>(layout, context);
            return new Writer<>() {
                @Override
                public void write(T record) throws Exception {
                    parts.write(record);
                }

                @Override
                public PartFiles finish() throws IOException {
                    return parts.finish();
                }

                @Override
                public void abort() throws IOException {
                    parts.abort();
                }
            };
        }
    }
}
