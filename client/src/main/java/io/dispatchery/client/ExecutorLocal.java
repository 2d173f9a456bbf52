package io.dispatchery.client;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.task.Releasable;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.function.SerializableCallable;
import io.dispatchery.client.function.SerializableConsumer;
import io.dispatchery.client.plan.Cursor;
import java.io.Serializable;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * A resource that each executor makes for itself, such as a model or a connection pool. Functions capture this handle.
 * The executor's tasks share the resource, also at the same time, so it has to be thread-safe.
 */
public final class ExecutorLocal<T> implements Serializable, AutoCloseable {
    private static final long serialVersionUID = 1;

    private final Broadcast<Slot<T>> slot;

    ExecutorLocal(SerializableCallable<? extends T> factory, SerializableConsumer<? super T> closer, Session session) {
        this.slot = session.broadcast(new Slot<>(requireNonNull(factory), requireNonNull(closer)));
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

    /** It travels empty, and each executor fills its own copy. */
    private static final class Slot<T> implements Serializable, Releasable {
        private static final long serialVersionUID = 1;

        private final SerializableCallable<? extends T> factory;
        private final SerializableConsumer<? super T> closer;
        private transient volatile @Nullable T resource;
        private transient @Nullable ClassLoader loader;
        private transient @Nullable Thread maker;
        private transient boolean released;

        Slot(SerializableCallable<? extends T> factory, SerializableConsumer<? super T> closer) {
            this.factory = factory;
            this.closer = closer;
        }

        T get() {
            T made = resource;
            return made != null ? made : make();
        }

        private T make() {
            if (!awaitTurn()) {
                return requireNonNull(resource);
            }
            T made = null;
            try {
                made = requireNonNull(factory.call(), "the factory of an executor's resource returned null");
                return made;
            } catch (Exception e) {
                throw Cursor.<RuntimeException>unchanged(e);
            } finally {
                endTurn(made);
            }
        }

        /** Returns whether this thread has to make the resource. It waits in a way that a kill can end. */
        private synchronized boolean awaitTurn() {
            try {
                while (maker != null) {
                    wait();
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new CancellationException("interrupted while another task made an executor's resource");
            }
            if (resource != null) {
                return false;
            }
            if (released) {
                throw new CancellationException("the executor is stopping");
            }
            maker = Thread.currentThread();
            return true;
        }

        private synchronized void endTurn(@Nullable T made) {
            resource = made;
            loader = Thread.currentThread().getContextClassLoader();
            maker = null;
            notifyAll();
        }

        @Override
        public void release() throws Exception {
            T made;
            synchronized (this) {
                released = true;
                while (maker != null) {
                    wait();
                }
                made = resource;
            }
            if (made == null) {
                return;
            }
            Thread thread = Thread.currentThread();
            ClassLoader before = thread.getContextClassLoader();
            thread.setContextClassLoader(loader);
            try {
                closer.accept(made);
            } finally {
                thread.setContextClassLoader(before);
            }
        }
    }
}
