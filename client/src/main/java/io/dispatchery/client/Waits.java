package io.dispatchery.client;

import io.dispatchery.api.task.TaskContext;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Waits for a future. If a task is given, that gives up its slot meanwhile. */
final class Waits {
    /** The longest that a task keeps its slot for a wait that should be brief. */
    static final long BRIEF_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private Waits() {}

    static <T> T get(@Nullable TaskContext task, Future<T> future, long nanos)
            throws InterruptedException, ExecutionException, TimeoutException {
        if (task != null && !future.isDone() && !awaitWithoutSlot(task, future, nanos)) {
            throw new TimeoutException();
        }
        return future.get(nanos, TimeUnit.NANOSECONDS);
    }

    /** The slot is kept until the task's subtasks are in line for it. Otherwise other work would get it, and wait as well. */
    private static boolean awaitWithoutSlot(TaskContext task, Future<?> future, long nanos)
            throws InterruptedException {
        long start = System.nanoTime();
        var unused = await(null, TaskRefs.of(task).flush(), nanos);
        return task.awaitWithoutSlot(future, nanos - (System.nanoTime() - start), TimeUnit.NANOSECONDS);
    }

    /**
     * For a value that exists. If the slot went at once, every other partition would start and wait for the same value. It must
     * go in the end, since the value may have been lost, and need a slot to be computed again.
     */
    static <T> T getSoon(@Nullable TaskContext task, Future<T> future, long nanos)
            throws InterruptedException, ExecutionException, TimeoutException {
        if (task == null || nanos <= BRIEF_NANOS) {
            return future.get(nanos, TimeUnit.NANOSECONDS);
        }
        return await(null, future, BRIEF_NANOS) ? future.get() : get(task, future, nanos - BRIEF_NANOS);
    }

    /** Returns whether the future is done, in whatever way. */
    static boolean await(@Nullable TaskContext task, Future<?> future, long nanos) throws InterruptedException {
        try {
            var unused = get(task, future, nanos);
        } catch (ExecutionException | CancellationException | TimeoutException e) {
            // The future says which it was.
        }
        return future.isDone();
    }
}
