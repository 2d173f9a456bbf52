package io.dispatchery.client.text;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.metrics.Metric;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.plan.Cursor;
import io.dispatchery.client.plan.Fragment;
import io.dispatchery.client.plan.Operator;
import io.dispatchery.client.plan.Partition;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Text files as they were when they were listed. Large ones are cut into partitions, and small ones share them. */
public final class TextInput {
    private static final long SMALLEST_PARTITION = 256 << 10;
    private static final long LARGEST_PARTITION = 32 << 20;

    private final List<Map.Entry<Path, Long>> files = new ArrayList<>();
    private final String name;
    private final long bytes;

    /** Lists the files that the paths mean. One that two paths mean is read twice. */
    public TextInput(List<Path> paths) {
        long total = 0;
        for (Path path : paths) {
            for (Map.Entry<Path, Long> file : InputFiles.find(path).entrySet()) {
                files.add(file);
                total += file.getValue();
            }
        }
        bytes = total;
        name = "textFile " + (files.size() == 1 ? files.get(0).getKey().getFileName() : files.size() + " files");
    }

    /** Reads the lines of one small file here and now, by the same rules as a task would. */
    public static List<String> readLines(Path file, Charset charset) {
        List<String> lines = new ArrayList<>();
        try (LineReader reader = SplitOpener.open(new Split(file, 0, 0, Split.END_OF_FILE), charset)) {
            for (String line = reader.readLine(); line != null; line = reader.readLine()) {
                lines.add(line);
            }
        } catch (IOException e) {
            throw FileErrors.cannotRead(file, e);
        }
        return lines;
    }

    /** Enough partitions to keep these slots busy, and none so small that it is not worth a task. */
    public int partitionsFor(int slots) {
        long toFillSlots = Math.min(slots, bytes / SMALLEST_PARTITION);
        return (int) Math.max(1, Math.max(toFillSlots, (bytes + LARGEST_PARTITION - 1) / LARGEST_PARTITION));
    }

    /** The lines, in at most this many partitions of about equal size. */
    public Fragment<String> lines(Charset charset, int partitions) {
        long share = Math.max(1, (bytes + partitions - 1) / partitions);
        List<byte[]> arguments = new ArrayList<>();
        ByteSink splits = new ByteSink();
        long room = share;
        for (Map.Entry<Path, Long> file : files) {
            long size = file.getValue();
            long start = 0;
            do {
                if (room <= 0 && size > 0) {
                    arguments.add(splits.toByteArray());
                    splits.truncate(0);
                    room = share;
                }
                long end = Split.isCompressed(file.getKey()) ? size : Math.min(size, start + Math.max(room, 0));
                new Split(file.getKey(), size, start, end == size ? Split.END_OF_FILE : end).write(splits);
                room -= end - start;
                start = end;
            } while (start < size);
        }
        if (splits.size() > 0) {
            arguments.add(splits.toByteArray());
        }
        return Fragment.ofArguments(name, new ReadLines(charset.name()), arguments);
    }

    private record ReadLines(String charset) implements Operator<String> {
        @Override
        public Iterator<String> pull(Partition partition) {
            Lines lines = new Lines(partition.context(), partition.argument(), Charset.forName(charset));
            partition.context().onCompletion(lines);
            return lines;
        }
    }

    /** The lines of a partition's splits, with one file open at a time. */
    private static final class Lines extends Cursor<String> implements AutoCloseable {
        private final TaskContext context;
        private final Charset charset;
        private final ByteSource splits;
        private @Nullable Split split;
        private @Nullable LineReader reader;
        private @Nullable RuntimeException failure;

        Lines(TaskContext context, ByteSource splits, Charset charset) {
            this.context = context;
            this.charset = charset;
            this.splits = splits;
        }

        @Override
        protected boolean advance() {
            context.checkKilled();
            if (failure == null) {
                try {
                    return nextLine();
                } catch (IOException e) {
                    String file = split == null ? "a file" : split.file().toString();
                    failure = new DispatcheryException(
                            "executor " + context.executorId() + " cannot read " + file + ": " + FileErrors.reason(e)
                                    + "; every executor must be able to read the input",
                            e);
                } catch (DispatcheryException e) {
                    failure = e;
                }
            }
            throw failure;
        }

        private boolean nextLine() throws IOException {
            while (true) {
                String line = reader == null ? null : reader.readLine();
                if (line != null) {
                    return found(line);
                }
                closeReader();
                if (!splits.hasMore()) {
                    return false;
                }
                split = Split.read(splits);
                reader = SplitOpener.open(split, charset);
            }
        }

        private void closeReader() throws IOException {
            LineReader open = reader;
            reader = null;
            if (open != null) {
                context.metrics().add(Metric.RECORDS_IN, open.linesRead());
                context.metrics().add(Metric.BYTES_IN, open.bytesRead());
                open.close();
            }
        }

        /** Throws a failed read again, so that a function that caught it cannot pass off a short answer. */
        @Override
        public void close() throws IOException {
            closeReader();
            if (failure != null) {
                throw failure;
            }
        }
    }
}
