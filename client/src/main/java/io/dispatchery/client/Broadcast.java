package io.dispatchery.client;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.job.BroadcastLease;
import io.dispatchery.api.job.Driver;
import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.api.task.Releasable;
import io.dispatchery.api.task.TaskContext;
import java.io.Serializable;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;

/**
 * A read-only value that is sent to each executor once, and shared by its tasks. Functions capture this handle.
 *
 * <p>The value is freed once the handle is closed or unreachable, and nothing needs it. If a task has written the handle out,
 * as in a result, an actor's call has had it, or you have serialized it yourself, only closing frees it.
 */
public final class Broadcast<T> implements Serializable, AutoCloseable {
    private static final long serialVersionUID = 2;

    private final Identity identity;

    Broadcast(T value, Driver driver, Broadcasts broadcasts) {
        long token = ThreadLocalRandom.current().nextLong();
        Sent<T> sent = new Sent<>(token, value);
        try (BroadcastCapture capture = BroadcastCapture.begin(driver)) {
            BroadcastLease lease = LoaderSearch.from(
                    driver.jobClassLoader(), loader -> driver.broadcast(sent, driver.serializer(loader)));
            identity = new Owner(driver, broadcasts.add(token, lease, capture.leases()), sent);
        }
    }

    /** The value. Call it on a task's own thread or on the driver, and do not change what it returns. */
    @SuppressWarnings("unchecked") // The token shows that the value is this handle's.
    public T value() {
        Optional<TaskContext> task = TaskContext.current();
        if (task.isPresent()) {
            if (task.get().broadcast(identity.id()) instanceof Sent<?> sent && sent.token() == identity.token()) {
                return (T) sent.value();
            }
            throw new PermanentFailureException("a task read a broadcast of another cluster; make one with this one");
        } else if (identity instanceof Owner owner) {
            return (T) owner.sent.value();
        }
        throw new DispatcheryException("a task can read a broadcast only on its own thread;"
                + " call value() there, and hand the result to other threads");
    }

    /**
     * Frees the value throughout the cluster, once no running job needs it and no cached dataset could be computed from
     * it again. A task that asks for it after that fails.
     */
    @Override
    public void close() {
        if (!(identity instanceof Owner owner)) {
            throw new DispatcheryException("only the driver can close a broadcast");
        }
        owner.anchor.close();
    }

    private record Sent<T>(long token, T value) implements Serializable, Releasable {
        @Override
        public void release() throws Exception {
            if (value instanceof Releasable releasable) {
                releasable.release();
            }
        }
    }

    private interface Identity extends Serializable {
        long id();

        /** Travels with the value too, since another cluster has other values under the same ids. */
        long token();
    }

    /** What a handle holds once it has travelled. It cannot change, so attempts can share the functions that hold it. */
    private record Copy(long id, long token) implements Identity {
        private Object writeReplace() {
            TaskContext.current().ifPresent(task -> Broadcasts.noteWritten(task, token));
            return this;
        }
    }

    /** What the driver's handle holds. It travels as a {@link Copy}, which is how a stage learns of its broadcasts. */
    private static final class Owner implements Identity {
        private static final long serialVersionUID = 1;

        private final transient Driver driver;
        private final transient Broadcasts.Anchor anchor;
        private final transient Sent<?> sent;

        Owner(Driver driver, Broadcasts.Anchor anchor, Sent<?> sent) {
            this.driver = driver;
            this.anchor = anchor;
            this.sent = sent;
        }

        @Override
        public long id() {
            return anchor.id();
        }

        @Override
        public long token() {
            return sent.token();
        }

        private Object writeReplace() {
            if (!BroadcastCapture.note(driver, anchor.needed())) {
                anchor.keepUntilClosed();
            }
            return new Copy(id(), token());
        }
    }
}
