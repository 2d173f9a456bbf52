package io.dispatchery.core.executor;

import io.dispatchery.api.task.PermanentFailureException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The objects that attempts of resident stages have left on an executor, until they have been closed. Thread-safe. */
final class ResidentObjects {
    private final Executor background;
    private final Map<Long, Entry> byAttempt = new HashMap<>();

    private static final class Entry {
        final AutoCloseable object;
        final JobCode code;

        @Nullable
        CompletableFuture<Void> closing;

        Entry(AutoCloseable object, JobCode code) {
            this.object = object;
            this.code = code;
        }
    }

    ResidentObjects(Executor background) {
        this.background = background;
    }

    synchronized void keep(long attemptId, AutoCloseable object, JobCode code) {
        if (byAttempt.putIfAbsent(attemptId, new Entry(object, code)) != null) {
            throw new PermanentFailureException("attempt " + attemptId + " has a resident object already");
        }
    }

    synchronized AutoCloseable get(long attemptId) {
        Entry entry = byAttempt.get(attemptId);
        if (entry == null || entry.closing != null) {
            throw new PermanentFailureException("this executor has no resident object of attempt " + attemptId);
        }
        return entry.object;
    }

    synchronized boolean usesLoader(long loaderId) {
        return byAttempt.values().stream().anyMatch(entry -> entry.code.id == loaderId);
    }

    /** Closes the attempt's object, if it has one, on another thread. */
    synchronized CompletableFuture<Void> release(long attemptId) {
        Entry entry = byAttempt.get(attemptId);
        if (entry == null) {
            return CompletableFuture.completedFuture(null);
        }
        if (entry.closing == null) {
            entry.closing = CompletableFuture.runAsync(() -> close(attemptId, entry), background);
        }
        return entry.closing;
    }

    synchronized CompletableFuture<Void> releaseAll() {
        return CompletableFuture.allOf(
                List.copyOf(byAttempt.keySet()).stream().map(this::release).toArray(CompletableFuture<?>[]::new));
    }

    private void close(long attemptId, Entry entry) {
        Thread thread = Thread.currentThread();
        ClassLoader before = thread.getContextClassLoader();
        try {
            thread.setContextClassLoader(entry.code.classLoader());
            entry.object.close();
        } catch (Throwable e) {
            LoggerFactory.getLogger(ResidentObjects.class)
                    .warn("the object of attempt {} failed to close", attemptId, e);
        } finally {
            thread.setContextClassLoader(before);
        }
        synchronized (this) {
            byAttempt.remove(attemptId);
        }
    }
}
