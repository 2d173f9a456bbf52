package io.dispatchery.client;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.job.BroadcastLease;
import io.dispatchery.api.job.Driver;
import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.api.task.TaskContext;
import java.io.Serializable;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** A read-only value that is sent to each executor once, and shared by its tasks. Functions capture this handle. */
public final class Broadcast<T> implements Serializable, AutoCloseable {
    private static final long serialVersionUID = 1;

    private final long id;

    /** Travels with the value too, since another cluster has other values under the same ids. */
    private final long token;

    private final transient @Nullable Owner<T> owner;

    Broadcast(T value, Driver driver) {
        token = ThreadLocalRandom.current().nextLong();
        Sent<T> sent = new Sent<>(token, value);
        BroadcastLease lease = driver.broadcast(LoaderSearch.from(
                driver.jobClassLoader(), loader -> driver.serializer(loader).serialize(sent)));
        id = lease.id();
        owner = new Owner<>(lease, value);
    }

    /** The value. Call it on a task's own thread or on the driver, and do not change what it returns. */
    @SuppressWarnings("unchecked") // The token shows that the value is this handle's.
    public T value() {
        Optional<TaskContext> task = TaskContext.current();
        if (task.isPresent()) {
            if (task.get().broadcast(id) instanceof Sent<?> sent && sent.token() == token) {
                return (T) sent.value();
            }
            throw new PermanentFailureException("a task read a broadcast of another cluster; make one with this one");
        } else if (owner == null) {
            throw new DispatcheryException("a task can read a broadcast only on its own thread;"
                    + " call value() there, and hand the result to other threads");
        }
        return owner.value();
    }

    /** Frees the value throughout the cluster. A task that asks for it later fails. */
    @Override
    public void close() {
        if (owner == null) {
            throw new DispatcheryException("only the driver can close a broadcast");
        }
        owner.lease().close();
    }

    private record Sent<T>(long token, T value) implements Serializable {}

    private record Owner<T>(BroadcastLease lease, T value) {}
}
