package io.dispatchery.client.storage;

import io.dispatchery.api.metrics.Metric;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.io.FilePositions;
import io.dispatchery.client.io.FileSplit;
import io.dispatchery.client.io.ReadFormat;
import io.dispatchery.client.io.RecordReader;
import io.dispatchery.client.io.ScanningFormat;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A range of a listed file, and the format that reads it. It travels to the executor.
 *
 * @param size about how many bytes of content it holds
 * @param before what a {@link ScanningFormat} found in all of the file before the range
 */
public record FileRange<T>(
        ReadFormat<T> format,
        ListedFile file,
        long start,
        long end,
        long size,
        @Nullable Object before) implements Serializable {
    public String fileName() {
        return file.location().name();
    }

    public boolean needsScan() {
        return format instanceof ScanningFormat && end != FileSplit.END_OF_FILE;
    }

    /** Runs the format's first pass over the range, inside a task. */
    public Object scan() {
        try (OpenFile open = openFile(TaskContext.current().orElseThrow())) {
            Object summary;
            try {
                summary = scanning().scan(new FileSplit(open, start, end));
            } catch (IOException | RuntimeException e) {
                throw open.explain(e);
            }
            open.verify();
            return summary;
        }
    }

    /** The ranges, each with what comes before it. There is a scan for each range that needs one, in order. */
    public static <T> List<FileRange<T>> withScans(List<FileRange<T>> ranges, List<Object> scans) {
        List<FileRange<T>> informed = new ArrayList<>();
        Iterator<Object> rest = scans.iterator();
        Object before = null;
        for (FileRange<T> range : ranges) {
            informed.add(new FileRange<>(range.format, range.file, range.start, range.end, range.size, before));
            if (range.needsScan()) {
                before = before == null ? rest.next() : range.scanning().combine(before, rest.next());
            } else {
                before = null;
            }
        }
        return informed;
    }

    @SuppressWarnings("unchecked") // The format is given only summaries that it made.
    private ScanningFormat<T, Object> scanning() {
        return (ScanningFormat<T, Object>) format;
    }

    private OpenFile openFile(TaskContext context) {
        try {
            return new OpenFile(file.location().resolve(context), file, context);
        } catch (IOException e) {
            throw OpenFile.unreadable(file.location(), context, e);
        }
    }

    public RecordReader<T> open(TaskContext context) {
        OpenFile open = openFile(context);
        boolean opened = false;
        try {
            FileSplit split = new FileSplit(open, start, end);
            RecordReader<T> records =
                    before == null ? format.open(split) : scanning().open(split, before);
            opened = true;
            return new Checked(open, records, context);
        } catch (IOException | RuntimeException e) {
            throw open.explain(e);
        } finally {
            if (!opened) {
                open.close();
            }
        }
    }

    /** The format's reader, whose records count only if the file is still the same when it is closed. */
    private final class Checked implements RecordReader<T> {
        private final OpenFile open;
        private final RecordReader<T> records;
        private final TaskContext context;
        private long reads;

        Checked(OpenFile open, RecordReader<T> records, TaskContext context) {
            this.open = open;
            this.records = records;
            this.context = context;
        }

        @Override
        public @Nullable T read() {
            try {
                reads++;
                return records.read();
            } catch (Exception e) {
                throw open.explain(e);
            }
        }

        @Override
        public String describePosition() throws Exception {
            String position = records.describePosition();
            // Lines that were counted in another version of the file would give a wrong number.
            open.verify();
            return position != null ? position : FilePositions.from(start, "record", reads, fileName());
        }

        @Override
        public void close() throws Exception {
            try (open;
                    records) {
                context.metrics().add(Metric.BYTES_IN, Math.min(open.bytesRead(), Math.min(end, open.size()) - start));
                open.verify();
            }
        }
    }
}
