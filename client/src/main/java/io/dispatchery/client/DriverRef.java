package io.dispatchery.client;

import io.dispatchery.api.job.BroadcastLease;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.graph.Outcome;
import io.dispatchery.client.graph.RefGraph;
import io.dispatchery.client.graph.RefId;
import io.dispatchery.client.graph.RefNode;
import io.dispatchery.task.result.Values;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** A ref on the driver that made it. */
final class DriverRef extends RefLink {
    private static final long serialVersionUID = 1;

    private final transient Refs refs;
    private final transient RefNode node;
    private final transient Serializer serializer;

    /** The node's handle, which must stay reachable while this is in use. */
    private final transient Ref<?> handle;

    private final transient Object capturing = new Object();
    private transient volatile @Nullable Captured captured;

    private record Captured(Copy copy, BroadcastLease lease) {}

    DriverRef(Refs refs, RefNode node, Serializer serializer, Ref<?> handle) {
        this.refs = refs;
        this.node = node;
        this.serializer = serializer;
        this.handle = handle;
    }

    @Override
    public String name() {
        return node.name();
    }

    /** A task in the driver's JVM that finds the ref in a static field is treated as if it had captured it. */
    @Override
    public RefLink link() {
        return Session.ownTask(refs.applicationId()) == null
                ? this
                : capture().copy.link();
    }

    @Nullable
    RefNode nodeIn(RefGraph graph) {
        return graph == refs.graph() ? node : null;
    }

    @Override
    CompletableFuture<Outcome> ended() {
        return node.ended();
    }

    @Override
    @Nullable
    TaskContext task() {
        return null;
    }

    @Override
    CompletableFuture<Outcome> startRead() {
        return refs.graph().read(node);
    }

    @Override
    @Nullable
    Object decode(Outcome.Held held) {
        return Values.decode(held.result().get(), serializer);
    }

    @Override
    String explain() {
        return refs.graph().explain(node);
    }

    @Override
    Executor callbacks() {
        return refs.graph().callbacks();
    }

    @Override
    void forbidKill() {
        node.forbidKill();
    }

    @Override
    void free() {
        refs.graph().close(node);
        Captured known = captured;
        if (known != null) {
            known.lease.close();
        }
    }

    private Captured capture() {
        Captured known = captured;
        if (known != null) {
            return known;
        }
        synchronized (capturing) {
            known = captured;
            if (known == null) {
                checkOpen();
                RefId id = refs.newId();
                known = new Captured(
                        new Copy(refs.applicationId(), id, name()),
                        refs.graph().captured().add(id, node, handle));
                captured = known;
            }
            return known;
        }
    }

    private Object writeReplace() {
        checkOpen();
        Captured known = capture();
        refs.noteCapture(known.lease);
        return known.copy;
    }
}
