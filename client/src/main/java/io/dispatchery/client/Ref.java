package io.dispatchery.client;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.job.JobFailedException;
import io.dispatchery.api.serializer.NotSerializable;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.client.graph.Outcome;
import io.dispatchery.client.graph.RefGraph;
import io.dispatchery.client.graph.RefNode;
import io.dispatchery.task.result.Values;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A value that the cluster has, or will have. It can be an argument of {@link Dispatchery#compute}, and a large one reaches
 * the driver only on {@link #get}. It is freed when it is closed or unreachable, and nothing needs it. Thread-safe.
 *
 * <p>If its function or that of an argument throws, {@link #get} throws {@link ExecutionException} with that as its cause.
 */
@NotSerializable("Pass a ref to compute as an argument, or get its value first and capture that")
public final class Ref<T> implements Future<T>, AutoCloseable {
    private final RefGraph graph;
    private final RefNode node;
    private final Serializer serializer;
    private volatile boolean closed;

    // Guarded by the node.
    private @Nullable CompletableFuture<Outcome> read;
    private boolean decoded;
    private @Nullable T value;

    Ref(RefGraph graph, RefNode node, Serializer serializer) {
        this.graph = graph;
        this.node = node;
        this.serializer = serializer;
    }

    /** The node to give another as an argument. */
    RefNode nodeIn(RefGraph wanted) {
        if (graph != wanted) {
            throw new DispatcheryException(this + " belongs to another cluster; get its value, and capture that");
        }
        checkOpen();
        return node;
    }

    private void checkOpen() {
        if (closed) {
            throw new DispatcheryException(this + (isCancelled() ? " was cancelled" : " is closed"));
        }
    }

    /** The action runs once the ref is done. It may run on the scheduler's loop, and so must be brief. */
    @SuppressWarnings("FutureReturnValueIgnored") // The action does not throw.
    void whenDone(Runnable action) {
        node.ended().whenComplete((outcome, cancellation) -> action.run());
    }

    /** Waits for the value. From then on it can no longer change, and each call returns the same object. */
    @Override
    public T get() throws InterruptedException, ExecutionException {
        Outcome outcome = node.ended().get();
        return valueOf(outcome instanceof Outcome.Remote ? read().get() : outcome);
    }

    /** The limit includes the time to bring a large value to the driver, which goes on after a timeout. */
    @Override
    public T get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
        long start = System.nanoTime();
        Outcome outcome = node.ended().get(timeout, unit);
        long left = Math.max(0, unit.toNanos(timeout)) - (System.nanoTime() - start);
        return valueOf(outcome instanceof Outcome.Remote ? read().get(left, TimeUnit.NANOSECONDS) : outcome);
    }

    /** A future of the value, which completes on a thread that may block. Cancelling it cancels this ref. */
    @SuppressWarnings("FutureReturnValueIgnored") // Every outcome goes to the future that is returned.
    public CompletableFuture<T> toCompletableFuture() {
        CompletableFuture<T> future = new CompletableFuture<>();
        node.ended()
                .thenCompose(outcome -> outcome instanceof Outcome.Remote ? read() : node.ended())
                .whenCompleteAsync((outcome, problem) -> complete(future), graph.callbacks());
        future.whenComplete((ignored, problem) -> {
            if (future.isCancelled()) {
                cancel(true);
            }
        });
        return future;
    }

    private void complete(CompletableFuture<T> future) {
        try {
            future.complete(get());
        } catch (CancellationException e) {
            future.cancel(false);
        } catch (ExecutionException e) {
            future.completeExceptionally(JobErrors.forCompletableFuture(e));
        } catch (InterruptedException | RuntimeException | Error e) {
            future.completeExceptionally(e);
        }
    }

    private CompletableFuture<Outcome> read() {
        synchronized (node) {
            checkOpen();
            if (read == null) {
                read = graph.read(node);
            }
            return read;
        }
    }

    @SuppressWarnings({"unchecked", "NullAway"}) // The function gave a T, which may be null.
    private T valueOf(Outcome outcome) throws ExecutionException {
        if (outcome instanceof Outcome.Failed failed) {
            throw JobErrors.forFuture(failed.exception().get());
        }
        synchronized (this) {
            checkOpen();
            if (!decoded) {
                value = (T) decode((Outcome.Held) outcome);
                decoded = true;
            }
            return value;
        }
    }

    private @Nullable Object decode(Outcome.Held held) throws ExecutionException {
        try {
            return Values.decode(held.result().get(), serializer);
        } catch (RuntimeException | LinkageError e) {
            throw JobErrors.forFuture(new JobFailedException("the driver cannot decode " + this + ": " + e, e));
        }
    }

    /** Whether the value has been computed, or never will be. */
    @Override
    public boolean isDone() {
        return node.ended().isDone();
    }

    /**
     * Closes a ref that is not done, and returns false for any other. Unless another ref waits for it, its function is not started
     * or retried, and is killed only if the argument is true.
     */
    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        if (!node.ended().cancel(false)) {
            return false;
        }
        if (!mayInterruptIfRunning) {
            node.forbidKill();
        }
        close();
        return true;
    }

    @Override
    public boolean isCancelled() {
        return node.ended().isCancelled();
    }

    /** Says what its function is doing, or which argument it waits for. */
    public String explain() {
        return isCancelled() ? "cancelled" : graph.explain(node);
    }

    /**
     * Frees the value, and cancels the ref if it is not done. Refs that were made from it are not affected, and what they
     * need is still computed. Never blocks, and may be called again.
     */
    @Override
    public void close() {
        node.ended().cancel(false);
        closed = true;
        graph.close(node);
    }

    @Override
    public String toString() {
        return "the ref \"" + node.name() + "\"";
    }
}
