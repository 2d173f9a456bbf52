package io.dispatchery.client.storage;

import io.dispatchery.api.metrics.Metric;
import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.api.task.TaskContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes one attempt's files to the staging directory: one, or one for each key. The records of keys that find no room
 * among the open files wait in an {@link Overflow}, and are written in later rounds.
 */
public final class PartWriter<T> {
    private static final int MAX_FILES = 100_000;

    private final PartLayout<T> layout;
    private final TaskContext context;
    private final Path staging;
    private final List<String> directories = new ArrayList<>();
    private final Map<String, PartFile<T>> open = new HashMap<>();
    private final @Nullable PartFile<T> only;
    private @Nullable Overflow<T> overflow;

    public PartWriter(PartLayout<T> layout, TaskContext context) {
        this.layout = layout;
        this.context = context;
        try {
            staging = Directories.asDirectory(layout.staging().location().resolve(context));
        } catch (IOException e) {
            throw PartFile.cannotWrite(layout.staging(), e);
        }
        only = layout.keys().isEmpty() ? start("") : null;
    }

    public void write(T record) throws Exception {
        if (only != null) {
            only.write(record);
        } else {
            write(layout.directoryOf(record), record);
        }
    }

    private void write(String directory, T record) throws IOException {
        PartFile<T> file = open.get(directory);
        if (file == null && open.size() < layout.maxOpenFiles()) {
            file = start(directory);
        }
        if (file != null) {
            file.write(record);
            return;
        }
        if (overflow == null) {
            overflow = new Overflow<>(context);
        }
        overflow.add(directory, record);
    }

    private PartFile<T> start(String directory) {
        if (directories.size() == MAX_FILES) {
            throw new PermanentFailureException("a partition has more than " + MAX_FILES + " keys, and each would get a"
                    + " directory in " + layout.staging().output() + "; split the output by a coarser key");
        }
        directories.add(directory);
        PartFile<T> file = new PartFile<>(layout, staged(directories.size() - 1));
        open.put(directory, file);
        return file;
    }

    private Path staged(int number) {
        return staging.resolve(PartFiles.stagedName(context.attemptId(), context.partition(), number));
    }

    public PartFiles finish() throws IOException {
        do {
            for (Iterator<PartFile<T>> files = open.values().iterator(); files.hasNext(); files.remove()) {
                context.metrics().add(Metric.BYTES_OUT, files.next().finish());
            }
        } while (overflow != null && overflow.replayNext(this::write));
        return new PartFiles(context.attemptId(), context.partition(), directories);
    }

    public void abort() throws IOException {
        open.values().forEach(PartFile::abandon);
        for (int number = 0; number < directories.size(); number++) {
            Files.deleteIfExists(staged(number));
        }
    }
}
