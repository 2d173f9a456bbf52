package io.dispatchery.client;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.serializer.NotSerializable;
import io.dispatchery.client.function.SerializableCallable;
import io.dispatchery.client.function.SerializableRunnable;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Runs each task as a job on the cluster. A task is copied when it is submitted, so the caller sees none of its changes,
 * and one that cannot travel is refused at once with {@link RejectedExecutionException}. A lambda travels if it is given
 * to this type and not to a plain {@link ExecutorService}. Shutting the service down leaves the cluster running.
 *
 * <p>As with any job, a task that throws or whose executor is lost is tried again.
 */
@SuppressWarnings("FunctionalInterfaceClash") // The compiler picks the serializable overload, which is the point.
@NotSerializable("A task cannot submit other tasks. Return what is left to do, and submit that from the driver")
public final class ClusterExecutorService implements ExecutorService {
    private static final int FIRST_SWEEP = 32;
    private static final String SHUT_DOWN = "this executor service was shut down";

    /** How long {@link #shutdownNow} waits for executors that do not answer. Their tasks count as started. */
    private static final Duration RECALL_PATIENCE = Duration.ofSeconds(10);

    private final Session session;

    /** The jobs that may not have stopped, oldest first, each with what {@link #shutdownNow} returns for it. */
    private final Map<Job<?>, Runnable> running = new LinkedHashMap<>();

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
        return sweepLater(call(task));
    }

    private <T> Job<T> call(Callable<T> task) {
        return admit(task, results -> results.toList().get(0), new FutureTask<>(task));
    }

    /** A callback would wake a thread for each job. The caller who takes the answer is awake already. */
    private <T> Job<T> sweepLater(Job<T> job) {
        job.whenTaken(() -> forgetIfStopped(job));
        dueForSweep().forEach(this::forgetIfStopped);
        return job;
    }

    private void forgetIfStopped(Job<?> job) {
        if (job.isDone() && job.handle().whenStopped().isDone()) {
            forget(job);
        }
    }

    /** Jobs that failed, or whose answers nobody takes, are looked for whenever the set has doubled. */
    private synchronized List<Job<?>> dueForSweep() {
        if (running.size() < sweepAtSize) {
            return List.of();
        }
        sweepAtSize = 2 * running.size();
        return List.copyOf(running.keySet());
    }

    @Override
    public Job<?> submit(Runnable task) {
        return submit(task, null);
    }

    /** The result stays on the driver, so the job gives that very object, with none of the task's changes. */
    @Override
    public <T> Job<T> submit(Runnable task, @Nullable T result) {
        return sweepLater(run(task, result, new FutureTask<>(task, result)));
    }

    @SuppressWarnings("NullAway") // A result may be null.
    private <T> Job<T> run(Runnable task, @Nullable T result, Runnable ifUnstarted) {
        return admit(new Run(task), results -> result, ifUnstarted);
    }

    /** Nobody waits for the task, so its failure is logged. */
    @Override
    public void execute(Runnable task) {
        Job<?> job = run(task, null, task);
        watch(job, () -> {
            try {
                job.await();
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
            List.copyOf(running.keySet()).forEach(job -> watch(job, () -> {}));
        }
        checkTerminated();
    }

    /**
     * Cancels the jobs of all tasks, interrupts those that run, and returns those that never started and now never will, oldest
     * first. For that it waits to hear from the executors that were sent one. A task of {@link #execute} is returned as it was
     * given, and any other as a new {@link FutureTask}. One that was cancelled before is left out.
     */
    @Override
    public List<Runnable> shutdownNow() {
        Map<Job<?>, Runnable> all;
        synchronized (this) {
            all = new LinkedHashMap<>(running);
            cancelling = true;
            shutdown();
        }
        return takeBack(all);
    }

    /** All jobs are cancelled before any is killed, or a kill would free a slot for the next. */
    private static List<Runnable> takeBack(Map<Job<?>, Runnable> tasks) {
        List<Job<?>> cancelled = new ArrayList<>();
        for (Job<?> job : tasks.keySet()) {
            if (job.handle().cancel(false)) {
                cancelled.add(job);
            }
        }
        tasks.keySet().forEach(Job::cancel);
        long start = System.nanoTime();
        List<Runnable> unstarted = new ArrayList<>();
        for (Job<?> job : cancelled) {
            if (!job.handle().mayHaveStarted(RECALL_PATIENCE.minusNanos(System.nanoTime() - start))) {
                unstarted.add(tasks.get(job));
            }
        }
        return unstarted;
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
        long nanos = unit.toNanos(timeout);
        return isTerminated() || terminated.await(nanos, TimeUnit.NANOSECONDS);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The job holds the outcome.
    private void watch(Job<?> job, Runnable onEnd) {
        job.toCompletableFuture().whenComplete((value, failure) -> {
            try {
                onEnd.run();
            } finally {
                job.handle().whenStopped().thenRun(() -> forget(job));
            }
        });
    }

    /** Holds no lock while it submits, so that callers share the scheduler's turns and do not wait for them. */
    private <R, T> Job<T> admit(Callable<R> task, Job.Answer<R, T> answer, Runnable ifUnstarted) {
        beginAdmission();
        Job<T> job;
        boolean late;
        try {
            job = session.call(task, JobOptions.defaults(), answer);
            late = add(job, ifUnstarted);
        } catch (DispatcheryException e) {
            throw new RejectedExecutionException(e.getMessage(), e);
        } finally {
            endAdmission();
        }
        if (late && !takeBack(Map.of(job, ifUnstarted)).isEmpty()) {
            throw new RejectedExecutionException(SHUT_DOWN);
        }
        return job;
    }

    private synchronized void beginAdmission() {
        if (shutDown) {
            throw new RejectedExecutionException(SHUT_DOWN);
        }
        admitting++;
    }

    /** Returns whether {@link #shutdownNow} came first, and so has missed the job. */
    private synchronized boolean add(Job<?> job, Runnable ifUnstarted) {
        running.put(job, ifUnstarted);
        if (shutDown) {
            watch(job, () -> {});
        }
        return cancelling;
    }

    private synchronized void endAdmission() {
        admitting--;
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

    record Run(Runnable task) implements Callable<@Nullable Void>, Serializable {
        Run {
            if (requireNonNull(task) instanceof Future) {
                throw new RejectedExecutionException(
                        task.getClass().getName() + " is a future, and its copy on an executor"
                                + " could not complete it; use submit(...).toCompletableFuture()");
            }
        }

        @Override
        public @Nullable Void call() {
            task.run();
            return null;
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
            for (Callable<T> task : List.copyOf(tasks)) {
                Job<T> job = call(task);
                jobs.add(job);
                watch(job, () -> ended.add(job));
            }
        }

        /** Waits for the next task to end, and returns null once the time is up. */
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
