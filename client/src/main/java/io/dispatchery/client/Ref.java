package io.dispatchery.client;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.graph.RefGraph;
import io.dispatchery.client.graph.RefId;
import io.dispatchery.client.graph.RefNode;
import java.io.Serializable;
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
 *
 * <p>Any function may capture a ref. It then starts once the ref is done, and reads it on the task's own thread. A task that
 * waits for a ref gives up its slot meanwhile, and the refs that it makes are closed when it ends.
 */
public final class Ref<T> implements Future<T>, AutoCloseable, Serializable {
    private static final long serialVersionUID = 1;

    private final RefTarget target;

    Ref(Refs refs, RefNode node, Serializer serializer) {
        this.target = new DriverRef(refs, node, serializer, this);
    }

    Ref(TaskRef link) {
        this.target = link;
    }

    RefLink link() {
        return target.link();
    }

    /** The node to give another as an argument. */
    RefNode nodeIn(RefGraph graph) {
        RefLink link = link();
        return checkArgument(link, link instanceof DriverRef own ? own.nodeIn(graph) : null);
    }

    /** As {@link #nodeIn}, in a task. */
    RefId idIn(TaskRefs refs) {
        RefLink link = link();
        return checkArgument(link, link instanceof TaskRef own ? own.valueIn(refs) : null);
    }

    private <N> N checkArgument(RefLink link, @Nullable N node) {
        if (node == null) {
            throw new DispatcheryException(this + " belongs to another cluster; get its value, and capture that");
        }
        link.checkOpen();
        return node;
    }

    /** Waits for the value. From then on it can no longer change, and each call by the driver or by one attempt returns the same object. */
    @Override
    public T get() throws InterruptedException, ExecutionException {
        try {
            return get(link(), Long.MAX_VALUE);
        } catch (TimeoutException afterCenturies) {
            throw new AssertionError(afterCenturies);
        }
    }

    /** The limit includes the time to bring a large value here, which goes on after a timeout. */
    @Override
    public T get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
        return get(link(), Math.max(0, unit.toNanos(timeout)));
    }

    @SuppressWarnings({"unchecked", "NullAway"}) // The function gave a T, which may be null.
    private T get(RefLink link, long nanos) throws InterruptedException, ExecutionException, TimeoutException {
        return (T) link.get(nanos);
    }

    /**
     * A future of the value, which completes on a thread that may block. Cancelling it cancels this ref. In a task, waiting for
     * it or for a stage that its methods derive gives up the slot; waiting for {@link CompletableFuture#allOf} does not.
     */
    @SuppressWarnings("FutureReturnValueIgnored") // Every outcome goes to the future that is returned.
    public CompletableFuture<T> toCompletableFuture() {
        RefLink link = link();
        TaskContext task = link.task();
        CompletableFuture<T> future = task == null ? new CompletableFuture<>() : new TaskFuture<>(task);
        link.arrived().whenCompleteAsync((outcome, problem) -> complete(future, link), link.callbacks());
        future.whenComplete((ignored, problem) -> {
            if (future.isCancelled()) {
                var unused = cancel(link, true);
            }
        });
        return future;
    }

    private void complete(CompletableFuture<T> future, RefLink link) {
        try {
            future.complete(get(link, Long.MAX_VALUE));
        } catch (CancellationException e) {
            future.cancel(false);
        } catch (ExecutionException e) {
            future.completeExceptionally(JobErrors.forCompletableFuture(e));
        } catch (InterruptedException | TimeoutException | RuntimeException | Error e) {
            future.completeExceptionally(e);
        }
    }

    /** Whether the value has been computed, or never will be. */
    @Override
    public boolean isDone() {
        return link().ended().isDone();
    }

    /**
     * Closes a ref that is not done, and returns false for any other. Unless another ref waits for it, its function is
     * not started or retried. One that runs is killed if the argument is true, or if a task cancels it.
     */
    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        return cancel(link(), mayInterruptIfRunning);
    }

    private static boolean cancel(RefLink link, boolean mayKill) {
        if (!link.isOwner() || !link.ended().cancel(false)) {
            return false;
        }
        if (!mayKill) {
            link.forbidKill();
        }
        link.close();
        return true;
    }

    @Override
    public boolean isCancelled() {
        return link().ended().isCancelled();
    }

    /** Says what its function is doing, or which argument it waits for. */
    public String explain() {
        return isCancelled() ? "cancelled" : link().explain();
    }

    /**
     * Frees the value, and cancels the ref if it is not done. Refs that were made from it and jobs that have captured it are
     * not affected, and what they need is still computed. Never blocks, and may be called again. A task can close only the refs that it has made.
     */
    @Override
    public void close() {
        link().close();
    }

    @Override
    public String toString() {
        return "the ref \"" + target.name() + "\"";
    }
}
