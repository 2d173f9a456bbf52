package io.dispatchery.client;

import io.dispatchery.api.task.TaskContext;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A future in a task. Waiting for it, or for one that is derived from it, gives up the task's slot. */
final class TaskFuture<T> extends CompletableFuture<T> {
    private final TaskContext task;

    TaskFuture(TaskContext task) {
        this.task = task;
    }

    @Override
    public <U> CompletableFuture<U> newIncompleteFuture() {
        return new TaskFuture<>(task);
    }

    @Override
    public T get() throws InterruptedException, ExecutionException {
        var unused = await(Long.MAX_VALUE);
        return super.get();
    }

    @Override
    public T get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
        if (!await(unit.toNanos(timeout))) {
            throw new TimeoutException();
        }
        return super.get();
    }

    @Override
    public T join() {
        boolean interrupted = false;
        while (!isDone()) {
            try {
                var unused = await(Long.MAX_VALUE);
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return super.join();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback does not throw.
    private boolean await(long nanos) throws InterruptedException {
        CompletableFuture<Boolean> done = new CompletableFuture<>();
        whenComplete((value, problem) -> done.complete(true));
        return Waits.await(task, done, Math.max(0, nanos));
    }
}
