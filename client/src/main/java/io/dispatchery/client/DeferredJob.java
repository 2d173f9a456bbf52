package io.dispatchery.client;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.job.Driver;
import io.dispatchery.api.job.JobFailedException;
import io.dispatchery.api.job.JobHandle;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Lease;
import io.dispatchery.client.graph.Outcome;
import io.dispatchery.client.graph.RefGraph;
import io.dispatchery.client.graph.RefNode;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** A job that is submitted once the refs that its functions have captured are done, and fails if one of them does. Thread-safe. */
final class DeferredJob extends CompositeJob {
    private final Driver driver;
    private final RefGraph graph;
    private final JobSpec spec;
    private final RefNode refs;
    private final long madeAt = System.nanoTime();

    /** It keeps what the job has captured until the job does. */
    private final Lease lease;

    private volatile @Nullable JobHandle job;

    /** Guarded by this object. */
    private boolean cancelled;

    private DeferredJob(Driver driver, RefGraph graph, JobSpec given) {
        this.driver = driver;
        this.graph = graph;
        this.spec = driver.intercept(given);
        this.refs = new RefNode(spec.name());
        this.lease = driver.retain(spec.last(), requireNonNull(spec.classLoader()));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Every outcome goes to the job's own future.
    static JobHandle start(Driver driver, RefGraph graph, JobSpec spec, List<RefNode> awaited) {
        DeferredJob deferred = new DeferredJob(driver, graph, spec);
        graph.add(deferred.refs, deferred, graph.await(awaited), List.of());
        deferred.outcome.whenComplete((result, problem) -> deferred.stopWaiting());
        if (spec.deadline() == null) {
            deferred.refs.ended().thenRunAsync(deferred::submitWhenDue, graph.callbacks());
        } else {
            graph.callbacks().execute(deferred::submitWhenDue);
        }
        return deferred;
    }

    private void submitWhenDue() {
        Duration deadline = spec.deadline();
        try {
            Outcome ended = refs.ended()
                    .get(deadline == null ? 0 : TimeUnit.NANOSECONDS.convert(timeLeft(deadline)), TimeUnit.NANOSECONDS);
            if (ended instanceof Outcome.Failed failed) {
                outcome.completeExceptionally(failed.exception().get());
            } else {
                submit(deadline == null ? spec : spec.withDeadline(timeLeft(deadline)));
            }
        } catch (TimeoutException e) {
            fail("it did not end within its deadline of "
                    + requireNonNull(deadline).toMillis() + " ms; " + explain());
        } catch (InterruptedException | ExecutionException | RuntimeException e) {
            fail(e.toString());
        }
    }

    private Duration timeLeft(Duration deadline) {
        return deadline.minusNanos(System.nanoTime() - madeAt);
    }

    private void fail(String reason) {
        outcome.completeExceptionally(new JobFailedException(spec + " failed: " + reason, null));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Every outcome goes to the job's own future.
    private void submit(JobSpec due) {
        JobHandle submitted;
        synchronized (this) {
            if (cancelled) {
                return;
            }
            submitted = driver.submit(due);
            job = submitted;
        }
        stopWaiting();
        submitted.toCompletableFuture().whenComplete((result, problem) -> {
            if (problem == null) {
                outcome.complete(result);
            } else {
                outcome.completeExceptionally(problem);
            }
        });
    }

    private void stopWaiting() {
        refs.ended().cancel(false);
        graph.close(refs);
        lease.close();
    }

    /** It is -1 until the job is submitted. */
    @Override
    public long id() {
        JobHandle submitted = job;
        return submitted == null ? -1 : submitted.id();
    }

    @Override
    public String explain() {
        JobHandle submitted = job;
        if (submitted != null) {
            return submitted.explain();
        }
        return outcome.isCancelled()
                ? "cancelled"
                : outcome.handle((result, problem) -> "failed: " + problem.getMessage())
                        .getNow(graph.explain(refs));
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        JobHandle submitted;
        synchronized (this) {
            cancelled = true;
            submitted = job;
        }
        boolean first = submitted == null ? !outcome.isDone() : submitted.cancel(mayInterruptIfRunning);
        return first && outcome.cancel(true);
    }

    @Override
    public void kill() {
        cancel(true);
        JobHandle submitted = job;
        if (submitted != null) {
            submitted.kill();
        }
    }

    @Override
    public CompletableFuture<Void> whenStopped() {
        return outcome.handleAsync((result, problem) -> true, graph.callbacks()).thenCompose(ended -> {
            JobHandle submitted = job;
            return submitted == null ? CompletableFuture.allOf() : submitted.whenStopped();
        });
    }

    @Override
    public boolean mayHaveStarted(Duration patience) {
        JobHandle submitted = job;
        return submitted != null && submitted.mayHaveStarted(patience);
    }

    @Override
    public void acknowledgeUpdates() {
        JobHandle submitted = job;
        if (submitted != null) {
            submitted.acknowledgeUpdates();
        }
    }
}
