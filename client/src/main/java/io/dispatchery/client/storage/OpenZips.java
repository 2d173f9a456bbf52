package io.dispatchery.client.storage;

import io.dispatchery.api.task.TaskContext;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;

/** The zip files that an attempt reads. Each is opened once for all its entries, and never shared with a later job. */
final class OpenZips implements Closeable {
    private static final Map<TaskContext, OpenZips> ATTEMPTS = Collections.synchronizedMap(new IdentityHashMap<>());

    private final TaskContext context;
    private final Map<Path, FileSystem> open = new HashMap<>();

    private OpenZips(TaskContext context) {
        this.context = context;
    }

    static OpenZips of(TaskContext context) {
        OpenZips fresh = new OpenZips(context);
        OpenZips known = ATTEMPTS.putIfAbsent(context, fresh);
        if (known != null) {
            return known;
        }
        context.onCompletion(fresh);
        return fresh;
    }

    synchronized FileSystem open(Path zip) throws IOException {
        FileSystem files = open.get(zip);
        if (files == null) {
            files = FileSystems.newFileSystem(zip);
            open.put(zip, files);
        }
        return files;
    }

    @Override
    public synchronized void close() throws IOException {
        ATTEMPTS.remove(context);
        for (FileSystem files : open.values()) {
            files.close();
        }
    }
}
