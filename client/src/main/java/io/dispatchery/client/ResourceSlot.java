package io.dispatchery.client;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.dispatchery.api.task.Releasable;
import io.dispatchery.client.function.SerializableCallable;
import io.dispatchery.client.function.SerializableConsumer;
import io.dispatchery.client.plan.Cursor;
import io.dispatchery.core.host.Teardown;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** Where an executor keeps the resource of an {@link ExecutorLocal}. It travels empty, and each executor fills its copy. */
final class ResourceSlot<T> implements Serializable, Releasable {
    private static final long serialVersionUID = 1;

    /** The slots that a factory which runs on this thread has asked for so far. */
    private static final ThreadLocal<List<ResourceSlot<?>>> ASKED = new ThreadLocal<>();

    private final SerializableCallable<? extends T> factory;
    private final SerializableConsumer<? super T> closer;
    private transient volatile @Nullable T resource;
    private transient @Nullable ClassLoader loader;
    private transient @Nullable Thread maker;
    private transient boolean released;

    /** The slots whose resources the factory asked for. Each stays open until this one has closed. */
    private transient @Nullable List<ResourceSlot<?>> used;

    /** How many open slots have this one among those that they used. */
    private transient int users;

    ResourceSlot(SerializableCallable<? extends T> factory, SerializableConsumer<? super T> closer) {
        this.factory = factory;
        this.closer = closer;
    }

    T get() {
        T made = resource;
        made = made != null ? made : make();
        List<ResourceSlot<?>> asked = ASKED.get();
        if (asked != null) {
            asked.add(this);
            synchronized (this) {
                users++;
            }
        }
        return made;
    }

    private T make() {
        if (!awaitTurn()) {
            return requireNonNull(resource);
        }
        List<ResourceSlot<?>> outer = ASKED.get();
        List<ResourceSlot<?>> asked = new ArrayList<>();
        ASKED.set(asked);
        T made = null;
        try {
            made = requireNonNull(factory.call(), "the factory of an executor's resource returned null");
            return made;
        } catch (Exception e) {
            throw Cursor.<RuntimeException>unchanged(e);
        } finally {
            ASKED.set(outer);
            endTurn(made, asked);
        }
    }

    /** Returns whether this thread has to make the resource. It waits in a way that a kill can end. */
    private synchronized boolean awaitTurn() {
        try {
            awaitMaker();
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

    private synchronized void awaitMaker() throws InterruptedException {
        while (maker != null) {
            wait();
        }
    }

    private synchronized void endTurn(@Nullable T made, List<ResourceSlot<?>> asked) {
        resource = made;
        loader = Thread.currentThread().getContextClassLoader();
        asked.addAll(requireNonNullElse(used, List.of()));
        used = asked;
        maker = null;
        notifyAll();
    }

    @Override
    public void release() throws Exception {
        synchronized (this) {
            awaitMaker();
            released = true;
            if (users > 0) {
                return;
            }
        }
        close();
    }

    private void userClosed() throws Exception {
        synchronized (this) {
            if (--users > 0 || !released) {
                return;
            }
        }
        close();
    }

    private void close() throws Exception {
        T made = resource;
        Thread thread = Thread.currentThread();
        ClassLoader before = thread.getContextClassLoader();
        thread.setContextClassLoader(loader);
        try (Teardown steps = new Teardown()) {
            steps.then(() -> thread.setContextClassLoader(before));
            requireNonNullElse(used, List.<ResourceSlot<?>>of()).forEach(slot -> steps.then(slot::userClosed));
            if (made != null) {
                steps.then(() -> closer.accept(made));
            }
        }
    }
}
