package io.dispatchery.beam.task;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.task.Task;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;

/** What the attempts of one stage make once on an executor, and close when the stage is done there. Thread-safe. */
public final class SharedResources {
    private final Task.Context context;
    private final ReentrantLock lock = new ReentrantLock();
    private final Map<Object, Closeable> resources = new ConcurrentHashMap<>();

    SharedResources(Task.Context context) {
        this.context = context;
    }

    /** The first attempt to ask makes the resource, and the others wait for it. If it fails, the next one tries. */
    public <T extends Closeable> T get(Object key, Class<T> type, Callable<T> factory) throws Exception {
        if (!resources.containsKey(key)) {
            lock.lockInterruptibly();
            try {
                if (!resources.containsKey(key)) {
                    resources.put(key, factory.call());
                }
            } finally {
                lock.unlock();
            }
        }
        return type.cast(requireNonNull(resources.get(key)));
    }

    /** A file that outlives the attempt. */
    public Path newFile() throws IOException {
        return Files.createTempFile(context.scratchDirectory(), "beam-", "");
    }

    void close() {
        try {
            for (Closeable resource : resources.values()) {
                resource.close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
