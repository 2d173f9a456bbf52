package io.dispatchery.client.graph;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.job.BroadcastLease;
import io.dispatchery.api.job.JobFailedException;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.client.graph.SubtaskMessage.Done;
import io.dispatchery.client.graph.SubtaskMessage.Failed;
import io.dispatchery.client.graph.SubtaskMessage.Start;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The nodes that one attempt has asked for. They end with it, but for calls of actors. Only the endpoint's thread calls this. */
final class Parent {
    private final RefGraph graph;
    private final JobSpec job;
    private final Serializer serializer;
    private final Map<RefId, Child> children = new LinkedHashMap<>();

    /** The handle of one node. */
    private static final class Child {
        final RefNode node;
        final boolean outlivesParent;

        @Nullable
        BroadcastLease captured;

        Child(RefNode node, boolean outlivesParent) {
            this.outlivesParent = outlivesParent;
            this.node = node;
        }
    }

    Parent(RefGraph graph, JobSpec job, Serializer serializer) {
        this.graph = graph;
        this.job = job;
        this.serializer = serializer;
    }

    /** Adds the node. It does not wait for room in the graph, since the nodes that fill it may be waiting for this one. */
    @SuppressWarnings("FutureReturnValueIgnored") // Every outcome goes to the reply.
    void start(Start request, WorkMaker maker, Consumer<SubtaskMessage> reply) {
        List<RefNode> arguments = request.arguments().stream().map(this::find).toList();
        Set<BroadcastLease> captured = new HashSet<>();
        for (long number : request.captured()) {
            captured.add(capture(new RefId(request.id().attemptId(), number)));
        }
        RefNode node = new RefNode(request.name());
        Work work = maker.make(
                new WorkMaker.Request(node, request.jobId(), job, serializer, request.body(), arguments, captured));
        Child child = new Child(node, work instanceof ActorCall);
        node.ended().whenComplete((outcome, cancellation) -> tell(node, outcome, reply));
        graph.add(node, child, work, List.of());
        children.put(request.id(), child);
    }

    private RefNode find(RefId id) {
        Child own = children.get(id);
        RefNode node = own != null ? own.node : graph.captured().find(id);
        if (node == null) {
            throw closed();
        }
        return node;
    }

    private BroadcastLease capture(RefId id) {
        Child child = children.get(id);
        if (child == null) {
            throw closed();
        }
        if (child.captured == null) {
            child.captured = graph.captured().add(id, child.node, child);
        }
        return child.captured;
    }

    private static DispatcheryException closed() {
        return new DispatcheryException(
                "it needs a ref that was closed or dropped. A ref is kept for the functions that capture it, but not for the values that hold it");
    }

    /** A node that has an outcome tells it on the loop. */
    private void tell(RefNode node, @Nullable Outcome outcome, Consumer<SubtaskMessage> reply) {
        if (outcome == null) {
            reply.accept(
                    new Failed("the task that made \"" + node.name() + "\" has closed it, or has ended", new byte[0]));
        } else if (outcome instanceof Outcome.Failed failed) {
            graph.callbacks()
                    .execute(() -> reply.accept(encode(failed.exception().get())));
        } else if (node.value() instanceof Value.Retained retained) {
            reply.accept(new Done(new byte[0], retained.length()));
        } else {
            reply.accept(new Done(((Value.Constant) node.value()).get(), 0));
        }
    }

    private Failed encode(JobFailedException failure) {
        String reason = String.valueOf(failure.getMessage());
        try {
            return new Failed(reason, serializer.serialize(failure));
        } catch (RuntimeException | Error cannotTravel) {
            return new Failed(reason, new byte[0]);
        }
    }

    String explain(RefId id) {
        Child child = children.get(id);
        return child == null ? "closed" : graph.explain(child.node);
    }

    void close(RefId id) {
        Child child = children.remove(id);
        if (child != null) {
            close(child);
        }
    }

    private void close(Child child) {
        child.node.ended().cancel(false);
        graph.close(child.node);
        if (child.captured != null) {
            child.captured.close();
        }
    }

    /** The attempt is over. */
    @SuppressWarnings("FutureReturnValueIgnored") // Closing does not throw.
    void end() {
        for (Child child : children.values()) {
            if (child.outlivesParent) {
                child.node.ended().thenRun(() -> close(child));
            } else {
                close(child);
            }
        }
        children.clear();
    }
}
