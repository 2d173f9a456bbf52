package io.dispatchery.client.graph;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.task.result.ActorTask;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The calls of actors that tasks make: how a task writes one, and what the driver makes of that. Thread-safe. */
public final class TaskCalls implements WorkMaker {
    public static final String KIND = "call";

    private final RefGraph graph;

    /** The open actors whose handles have travelled, by their ids. */
    private final Map<Long, Supervisor> shared = new ConcurrentHashMap<>();

    public TaskCalls(RefGraph graph) {
        this.graph = graph;
    }

    public void share(Supervisor actor) {
        shared.put(actor.id(), actor);
    }

    public void forget(Supervisor actor) {
        shared.remove(actor.id());
    }

    /** An attempt is one caller, and so are all the attempts of one actor. */
    public static byte[] encode(long actorId, TaskContext task, byte[] function) {
        ByteSink out = new ByteSink();
        out.writeVarLong(actorId);
        out.writeString(
                task.kind().equals(ActorTask.KIND)
                        ? "actor " + task.properties().get(Supervisor.PROPERTY)
                        : Long.toString(task.attemptId()));
        out.writeBytes(function);
        return out.toByteArray();
    }

    @Override
    public Work make(Request request) {
        ByteSource in = new ByteSource(request.body());
        Supervisor actor = shared.get(in.readVarLong());
        if (actor == null) {
            throw new DispatcheryException("its actor is closed");
        }
        // Subtasks inherit the property, and end with the call that made them, so they cannot wait for the actor
        // either.
        boolean own =
                Long.toString(actor.id()).equals(request.parent().properties().get(Supervisor.PROPERTY));
        RefNode node = own ? new RefNode(request.node().name()) : request.node();
        Work call = actor.call(in.readString(), node, in.readBytes(), request.captured(), request.arguments());
        if (!own) {
            return call;
        }
        graph.add(node, new Object(), call, List.of());
        return new Refusal(
                graph,
                actor + " cannot wait for its own call, which runs only after the present one; use the object itself");
    }

    /** Work that fails at once. */
    private record Refusal(RefGraph graph, String reason) implements Work {
        @Override
        public void start(RefNode node) {
            graph.execute(() -> graph.fail(node, Outcome.Failed.of(reason)));
        }

        @Override
        public void cancel() {}

        @Override
        public String explain() {
            return reason;
        }
    }
}
