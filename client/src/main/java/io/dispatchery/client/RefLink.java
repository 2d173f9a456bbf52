package io.dispatchery.client;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.job.JobFailedException;
import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.graph.Outcome;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** The state of a ref, on the driver or in one attempt. Thread-safe. */
abstract class RefLink implements RefTarget {
    private static final long serialVersionUID = 1;

    private final transient Object decoding = new Object();
    private transient volatile boolean closed;
    private transient volatile boolean decoded;
    private transient @Nullable Object value;

    /** Guarded by this object. */
    private transient @Nullable CompletableFuture<Outcome> read;

    /** What depends on it must be brief. */
    abstract CompletableFuture<Outcome> ended();

    /** The attempt whose slot a wait gives up, if any. */
    abstract @Nullable TaskContext task();

    /** Seals and brings a value whose outcome is {@link Outcome.Remote}. It is called once. */
    abstract CompletableFuture<Outcome> startRead();

    abstract @Nullable Object decode(Outcome.Held held);

    abstract String explain();

    /** If the close that follows cancels the ref, what has started may finish. Only the driver's link can ask for that. */
    void forbidKill() {}

    /** Tells the graph that the handle is closed. */
    abstract void free();

    /** Where to run users' callbacks. */
    abstract Executor callbacks();

    /** The failure as the user is to get it. */
    JobFailedException failure(Outcome.Failed failed) {
        return failed.exception().get();
    }

    /** Whether the ref was made here, and not captured. */
    boolean isOwner() {
        return true;
    }

    final void checkOpen() {
        if (closed) {
            throw new DispatcheryException(
                    this + (ended().isCancelled() ? " was cancelled, or closed before it was done" : " is closed"));
        }
    }

    final void close() {
        if (!isOwner()) {
            throw new PermanentFailureException(
                    "a task cannot close " + this + ", which it has captured; leave that to whoever made it");
        }
        ended().cancel(false);
        closed = true;
        free();
    }

    final @Nullable Object get(long nanos) throws InterruptedException, ExecutionException, TimeoutException {
        if (decoded && !closed) {
            return value;
        }
        long start = System.nanoTime();
        Outcome outcome;
        try {
            outcome = Waits.get(task(), ended(), nanos);
        } catch (CancellationException e) {
            throw new CancellationException(this + " was cancelled, or closed before it was done");
        }
        if (outcome instanceof Outcome.Remote) {
            outcome = Waits.getSoon(task(), read(), nanos - (System.nanoTime() - start));
        }
        if (outcome instanceof Outcome.Failed failed) {
            throw JobErrors.forFuture(failure(failed));
        }
        return valueOf((Outcome.Held) outcome);
    }

    /** Completes once {@link #get} need not wait. */
    final CompletableFuture<Outcome> arrived() {
        return ended().thenCompose(outcome -> outcome instanceof Outcome.Remote ? read() : ended());
    }

    private synchronized CompletableFuture<Outcome> read() {
        checkOpen();
        if (read == null) {
            read = startRead();
        }
        return read;
    }

    private @Nullable Object valueOf(Outcome.Held held) throws ExecutionException {
        synchronized (decoding) {
            checkOpen();
            try {
                if (!decoded) {
                    value = decode(held);
                    decoded = true;
                }
                return value;
            } catch (RuntimeException | LinkageError e) {
                throw JobErrors.forFuture(new JobFailedException(
                        (task() == null ? "the driver" : "the task") + " cannot decode " + this + ": " + e, e));
            }
        }
    }

    @Override
    public final String toString() {
        return "the ref \"" + name() + "\"";
    }
}
