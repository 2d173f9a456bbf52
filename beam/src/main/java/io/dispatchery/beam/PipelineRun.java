package io.dispatchery.beam;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.job.Driver;
import io.dispatchery.api.job.JobFailedException;
import io.dispatchery.api.job.JobHandle;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Lease;
import io.dispatchery.api.plugin.DaemonThreads;
import io.dispatchery.beam.plan.Partitioning;
import io.dispatchery.beam.plan.Planner;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.metrics.MetricResults;
import org.apache.beam.sdk.state.State;
import org.joda.time.Duration;
import org.jspecify.annotations.Nullable;

/** Runs a pipeline's jobs one after another, on a thread of its own. Thread-safe. */
final class PipelineRun implements PipelineResult {
    /** How long tasks that were killed get to run their {@code @Teardown}. */
    private static final long STOP_SECONDS = 10;

    private final Driver driver;
    private final ClassLoader loader;
    private final Runnable closeCluster;
    private final PipelineMetrics metrics;
    private final String metricsEndpoint = "beam-metrics-" + UUID.randomUUID();
    private final CountDownLatch ended = new CountDownLatch(1);

    private volatile State state = State.RUNNING;
    private volatile @Nullable Throwable failure;
    private @Nullable JobHandle job;
    private boolean cancelled;

    private PipelineRun(Driver driver, Runnable closeCluster) {
        this.driver = driver;
        this.closeCluster = closeCluster;
        loader = driver.jobClassLoader();
        metrics = new PipelineMetrics(driver.serializer(loader));
    }

    /** Plans the pipeline on this thread. The cluster is closed when it ends, or if this throws. */
    static PipelineRun start(Pipeline pipeline, DispatcheryOptions options, Driver driver, Runnable closeCluster) {
        try {
            PipelineRun run = new PipelineRun(driver, closeCluster);
            run.launch(pipeline, options);
            return run;
        } catch (RuntimeException | Error e) {
            closeCluster.run();
            throw e;
        }
    }

    private void launch(Pipeline pipeline, DispatcheryOptions options) {
        Partitioning partitioning =
                new Partitioning(Math.max(1, driver.parallelism()), options.getDispatcheryPartitions());
        List<Planner.Phase> phases = Planner.plan(
                pipeline, options, partitioning, driver.serializer(loader), metrics.ofDriver(), metricsEndpoint);
        List<JobSpec> jobs = new ArrayList<>();
        for (Planner.Phase phase : phases) {
            JobSpec spec = JobSpec.of(phase.last()).named(options.getJobName()).withClassLoader(loader);
            jobs.add(driver.intercept(phase.kept().isEmpty() ? spec : spec.sealing()));
        }
        driver.rpc().register(metricsEndpoint, metrics);
        Thread thread = DaemonThreads.create("dispatchery-beam", loader, () -> run(phases, jobs));
        // A program that does not wait for its pipeline must not end before it.
        thread.setDaemon(false);
        thread.start();
    }

    private void run(List<Planner.Phase> phases, List<JobSpec> jobs) {
        List<Lease> leases = new ArrayList<>();
        State outcome = State.FAILED;
        try {
            for (int i = 0; i < jobs.size(); i++) {
                phases.get(i).kept().forEach(stage -> leases.add(driver.retain(stage, loader)));
                await(submit(jobs.get(i)));
            }
            outcome = State.DONE;
        } catch (CancellationException e) {
            outcome = State.CANCELLED;
        } catch (Throwable e) {
            failure = e instanceof ExecutionException ? e.getCause() : e;
        } finally {
            end(leases, outcome);
        }
    }

    private synchronized JobHandle submit(JobSpec spec) {
        if (cancelled) {
            throw new CancellationException();
        }
        job = driver.submit(spec);
        return job;
    }

    private void await(JobHandle handle) throws InterruptedException, ExecutionException {
        try {
            metrics.commit(handle.get());
        } finally {
            handle.whenStopped()
                    .completeOnTimeout(null, STOP_SECONDS, TimeUnit.SECONDS)
                    .join();
        }
    }

    private void end(List<Lease> leases, State outcome) {
        try {
            synchronized (this) {
                job = null;
            }
            leases.forEach(Lease::close);
            driver.rpc().unregister(metricsEndpoint);

            closeCluster.run();
        } finally {
            state = outcome;
            ended.countDown();
        }
    }

    /** Waits for the end. An interrupt cancels the pipeline, since the caller has no other handle on it. */
    void waitOrCancel() {
        try {
            waitUntilFinish();
        } finally {
            cancel();
        }
    }

    @Override
    public State getState() {
        return state;
    }

    @Override
    public State cancel() {
        synchronized (this) {
            cancelled = true;
            if (job != null) {
                job.cancel(true);
            }
        }
        try {
            ended.await();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return state;
    }

    @Override
    public State waitUntilFinish() {
        return requireNonNull(waitUntilFinish(Duration.ZERO));
    }

    @Override
    @SuppressWarnings("NullAway") // Beam asks for null if the time runs out.
    public @Nullable State waitUntilFinish(Duration limit) {
        try {
            if (!ended.await(limit.getMillis() < 1 ? Long.MAX_VALUE : limit.getMillis(), TimeUnit.MILLISECONDS)) {
                return null;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new Pipeline.PipelineExecutionException(e);
        }
        Throwable problem = failure;
        if (problem != null) {
            throw asBeamFailure(problem);
        }
        return state;
    }

    /** Beam's users look for what their code threw as the direct cause. The job's message adds the transform and the executor. */
    private static RuntimeException asBeamFailure(Throwable problem) {
        if (!(problem instanceof JobFailedException) || problem.getCause() == null) {
            return new Pipeline.PipelineExecutionException(problem);
        }
        RuntimeException thrown = new Pipeline.PipelineExecutionException(problem.getCause());
        JobFailedException details = new JobFailedException(requireNonNull(problem.getMessage()), null);
        details.setStackTrace(new StackTraceElement[0]);
        thrown.addSuppressed(details);
        return thrown;
    }

    @Override
    public MetricResults metrics() {
        return metrics.results();
    }
}
