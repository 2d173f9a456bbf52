package io.dispatchery.client;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.job.JobFailedException;
import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.graph.Outcome;
import io.dispatchery.client.graph.RefId;
import io.dispatchery.task.result.Values;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** A ref in one attempt, which has made or captured it. */
final class TaskRef extends RefLink {
    private static final long serialVersionUID = 1;

    private final transient TaskRefs refs;
    private final transient RefId id;
    private final transient RefId valueId;
    private final transient String name;
    private final transient CompletableFuture<Outcome> ended = new CompletableFuture<>();
    private transient volatile @Nullable Delivery delivery;

    /**
     * @param id the attempt's own node
     * @param valueId the node that has the value, which is another if the ref was captured
     */
    TaskRef(TaskRefs refs, RefId id, RefId valueId, String name) {
        this.refs = refs;
        this.id = id;
        this.valueId = valueId;
        this.name = name;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public RefLink link() {
        TaskContext caller = TaskContext.current().orElse(refs.task());
        if (caller != refs.task() || refs.hasEnded()) {
            throw new PermanentFailureException(
                    this + " was made by another task, or by one that has ended; keep its value, not the ref");
        }
        return this;
    }

    RefId id() {
        return id;
    }

    @Nullable
    RefId valueIn(TaskRefs wanted) {
        return wanted == refs ? valueId : null;
    }

    @Override
    CompletableFuture<Outcome> ended() {
        return ended;
    }

    @Override
    TaskContext task() {
        return refs.task();
    }

    @Override
    CompletableFuture<Outcome> startRead() {
        Delivery started = new Delivery();
        delivery = started;
        return started.start(refs, valueId, name);
    }

    @Override
    @Nullable
    Object decode(Outcome.Held held) {
        Object result = Values.decode(held.result().get(), task().serializer());
        Delivery started = delivery;
        return started == null ? result : started.valueOf((Long) requireNonNull(result));
    }

    @Override
    JobFailedException failure(Outcome.Failed failed) {
        JobFailedException failure = failed.exception().get();
        refs.failures().add(failure);
        return failure;
    }

    @Override
    String explain() {
        return refs.explain(id);
    }

    @Override
    Executor callbacks() {
        return refs.callbacks();
    }

    @Override
    boolean isOwner() {
        return id.equals(valueId);
    }

    @Override
    void free() {
        refs.close(id);
    }

    private Object writeReplace() {
        checkOpen();
        refs.noteCapture(this);
        return new Copy(task().applicationId(), id, name);
    }
}
