package io.dispatchery.client;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.function.SerializableCallable;
import io.dispatchery.client.function.SerializableConsumer;
import java.io.Serializable;

/**
 * A resource that each executor makes for itself, such as a model or a connection pool. Functions capture this handle.
 * The executor's tasks share the resource, also at the same time, so it has to be thread-safe. A handle that is unreachable is closed, as a {@link Broadcast} is.
 */
public final class ExecutorLocal<T> implements Serializable, AutoCloseable {
    private static final long serialVersionUID = 1;

    private final Broadcast<ResourceSlot<T>> slot;

    ExecutorLocal(SerializableCallable<? extends T> factory, SerializableConsumer<? super T> closer, Session session) {
        this.slot = session.broadcast(new ResourceSlot<>(requireNonNull(factory), requireNonNull(closer)));
    }

    /** What {@link Dispatchery#executorLocal(SerializableCallable)} does with a resource that is no longer needed. */
    static void closeIfCloseable(Object resource) throws Exception {
        if (resource instanceof AutoCloseable closeable) {
            closeable.close();
        }
    }

    /**
     * This executor's resource. The first task to ask makes it, while the others wait. If the factory throws, so does this,
     * and the next task to ask tries again. Call it on a task's own thread.
     */
    public T get() {
        if (TaskContext.current().isEmpty()) {
            throw new DispatcheryException("only a task can get an executor's resource, and only on its own thread;"
                    + " call get() there, and hand the result to other threads");
        }
        return slot.value().get();
    }

    /** Has each executor close its resource, once the stages that use it there have ended. Returns at once. */
    @Override
    public void close() {
        slot.close();
    }
}
