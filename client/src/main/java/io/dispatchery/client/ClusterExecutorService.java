package io.dispatchery.client;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.serializer.NotSerializable;
import io.dispatchery.client.function.SerializableCallable;
import io.dispatchery.client.function.SerializableRunnable;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Runs each task as a job on the cluster. A task is copied when it is submitted, so the caller sees none of its changes,
 * and one that cannot travel is refused at once with {@link RejectedExecutionException}. A lambda travels if it is given
 * to this type and not to a plain {@link ExecutorService}. Shutting the service down leaves the cluster running.
 */
@SuppressWarnings("FunctionalInterfaceClash") // The compiler picks the serializable overload, which is the point.
@NotSerializable("A task cannot submit other tasks. Return what is left to do, and submit that from the driver")
public final class ClusterExecutorService implements ExecutorService {
    private static final int FIRST_SWEEP = 32;

    private final Session session;
    private final Set<Job<?>> running = new HashSet<>();
    private final CountDownLatch terminated = new CountDownLatch(1);
    private int sweepAtSize = FIRST_SWEEP;
    private int admitting;
    private boolean shutDown;
    private boolean cancelling;

    ClusterExecutorService(Session session) {
        this.session = session;
    }

    public <T> Job<T> submit(SerializableCallable<T> task) {
        return submit((Callable<T>) task);
    }

    public Job<?> submit(SerializableRunnable task) {
        return submit((Runnable) task);
    }

    public <T> Job<T> submit(SerializableRunnable task, T result) {
        return submit((Runnable) task, result);
    }

    public void execute(SerializableRunnable task) {
        execute((Runnable) task);
    }

    @Override
    public <T> Job<T> submit(Callable<T> task) {
        Job<T> job = admit(requireNonNull(task));
        // A callback would wake a thread for each job. The caller who takes the answer is awake already.
        job.whenSettled(() -> forget(job));
        for (Job<?> older : dueForSweep()) {
            if (older.isDone()) {
                forget(older);
            }
        }
        return job;
    }

    /** Jobs that failed, or whose answers nobody takes, are looked for whenever the set has doubled. */
    private synchronized List<Job<?>> dueForSweep() {
        if (running.size() < sweepAtSize) {
            return List.of();
        }
        sweepAtSize = 2 * running.size();
        return List.copyOf(running);
    }

    @Override
    public Job<?> submit(Runnable task) {
        return submit(callable(task, null));
    }

    @Override
    public <T> Job<T> submit(Runnable task, T result) {
        return submit(callable(task, result));
    }

    /** Nobody waits for the task, so its failure is logged. */
    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The callback sees the outcome.
    public void execute(Runnable task) {
        start(callable(task, null), ended -> {
            try {
                ended.await();
            } catch (DispatcheryException e) {
                LoggerFactory.getLogger(ClusterExecutorService.class).warn("a task given to execute() failed", e);
            }
        });
    }

    @Override
    public <T> List<Future<T>> invokeAll(Collection<? extends Callable<T>> tasks) throws InterruptedException {
        return invokeAll(tasks, Long.MAX_VALUE, TimeUnit.NANOSECONDS);
    }

    @Override
    public <T> List<Future<T>> invokeAll(Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit)
            throws InterruptedException {
        try (Batch<T> batch = new Batch<>(unit.toNanos(timeout))) {
            batch.startAll(tasks);
            int left = batch.jobs.size();
            while (left > 0 && batch.nextEnded() != null) {
                left--;
            }
            return batch.jobs;
        }
    }

    @Override
    public <T> T invokeAny(Collection<? extends Callable<T>> tasks) throws InterruptedException, ExecutionException {
        try {
            return invokeAny(tasks, Long.MAX_VALUE, TimeUnit.NANOSECONDS);
        } catch (TimeoutException e) {
            throw new AssertionError("a wait with no limit timed out", e);
        }
    }

    @Override
    public <T> T invokeAny(Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit)
            throws InterruptedException, ExecutionException, TimeoutException {
        if (tasks.isEmpty()) {
            throw new IllegalArgumentException("invokeAny needs at least one task");
        }
        try (Batch<T> batch = new Batch<>(unit.toNanos(timeout))) {
            batch.startAll(tasks);
            for (int left = batch.jobs.size(); ; left--) {
                Future<T> ended = batch.nextEnded();
                if (ended == null) {
                    throw new TimeoutException("no task succeeded in time");
                }
                try {
                    return ended.get();
                } catch (ExecutionException | CancellationException e) {
                    if (left == 1) {
                        throw e instanceof ExecutionException failure ? failure : new ExecutionException(e);
                    }
                }
            }
        }
    }

    @Override
    public synchronized void shutdown() {
        if (!shutDown) {
            shutDown = true;
            List.copyOf(running).forEach(job -> watch(job, () -> {}));
        }
        checkTerminated();
    }

    /** Cancels every task that has not ended. Tasks are not handed back, so the list is empty. */
    @Override
    public synchronized List<Runnable> shutdownNow() {
        shutdown();
        cancelling = true;
        List.copyOf(running).forEach(Job::cancel);
        return List.of();
    }

    @Override
    public synchronized boolean isShutdown() {
        return shutDown;
    }

    @Override
    public boolean isTerminated() {
        return terminated.getCount() == 0;
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
        return terminated.await(timeout, unit);
    }

    private <T> Job<T> start(Callable<T> task, Consumer<Job<T>> onEnd) {
        Job<T> job = admit(task);
        watch(job, () -> onEnd.accept(job));
        return job;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The job holds the outcome.
    private void watch(Job<?> job, Runnable onEnd) {
        job.toCompletableFuture().whenComplete((value, failure) -> {
            try {
                onEnd.run();
            } finally {
                forget(job);
            }
        });
    }

    /** Holds no lock while it submits, so that callers share the scheduler's turns and do not wait for them. */
    private <T> Job<T> admit(Callable<T> task) {
        beginAdmission();
        Job<T> job = null;
        try {
            job = session.call(task, JobOptions.defaults());
            return job;
        } catch (DispatcheryException e) {
            throw new RejectedExecutionException(e.getMessage(), e);
        } finally {
            endAdmission(job);
        }
    }

    private synchronized void beginAdmission() {
        if (shutDown) {
            throw new RejectedExecutionException("this executor service was shut down");
        }
        admitting++;
    }

    private synchronized void endAdmission(@Nullable Job<?> job) {
        admitting--;
        if (job != null) {
            running.add(job);
            if (shutDown) {
                watch(job, () -> {});
            }
            if (cancelling) {
                job.cancel();
            }
        }
        checkTerminated();
    }

    private synchronized void forget(Job<?> job) {
        running.remove(job);
        sweepAtSize = Math.max(FIRST_SWEEP, Math.min(sweepAtSize, 2 * running.size()));
        checkTerminated();
    }

    private void checkTerminated() {
        if (shutDown && admitting == 0 && running.isEmpty()) {
            terminated.countDown();
        }
    }

    private static <T> Callable<T> callable(Runnable task, @Nullable T result) {
        if (requireNonNull(task) instanceof Future) {
            throw new RejectedExecutionException(task.getClass().getName() + " is a future, and its copy on an executor"
                    + " could not complete it; use submit(...).toCompletableFuture()");
        }
        return new Run<>(task, result);
    }

    record Run<T>(Runnable task, @Nullable T result) implements Callable<T>, Serializable {
        @Override
        public @Nullable T call() {
            task.run();
            return result;
        }
    }

    /** Tasks that share a time limit. Closing cancels those that have not ended. */
    private final class Batch<T> implements AutoCloseable {
        final List<Future<T>> jobs = new ArrayList<>();
        private final BlockingQueue<Future<T>> ended = new LinkedBlockingQueue<>();
        private final long startNanos = System.nanoTime();
        private final long limitNanos;

        Batch(long limitNanos) {
            this.limitNanos = Math.max(0, limitNanos);
        }

        void startAll(Collection<? extends Callable<T>> tasks) {
            for (Callable<T> task : tasks) {
                jobs.add(start(requireNonNull(task), ended::add));
            }
        }

        /** Null once the time is up. */
        @Nullable
        Future<T> nextEnded() throws InterruptedException {
            return ended.poll(limitNanos - (System.nanoTime() - startNanos), TimeUnit.NANOSECONDS);
        }

        @Override
        public void close() {
            jobs.forEach(job -> job.cancel(true));
        }
    }
}
