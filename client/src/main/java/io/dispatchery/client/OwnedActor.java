package io.dispatchery.client;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.job.JobFailedException;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.client.graph.HandleCleaner;
import io.dispatchery.client.graph.Outcome;
import io.dispatchery.client.graph.RefGraph;
import io.dispatchery.client.graph.RefNode;
import io.dispatchery.client.graph.Supervisor;
import java.lang.ref.Reference;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;

/** The driver's side of an actor's handle. All the driver's threads count as one caller. */
final class OwnedActor implements Actor.Target {
    private final Session session;
    private final Supervisor supervisor;
    private final Serializer serializer;
    private final HandleCleaner.Watch watch;
    private final AtomicBoolean closed = new AtomicBoolean();

    OwnedActor(Session session, Supervisor supervisor, Serializer serializer) {
        this.session = session;
        this.supervisor = supervisor;
        this.serializer = serializer;
        this.watch = session.cleaner().watch(this, supervisor::close);
    }

    @Override
    public <T> Ref<T> call(RefFunction function, List<Ref<?>> arguments) {
        if (closed.get()) {
            throw new DispatcheryException(this + " is closed");
        }
        RefGraph graph = session.refs().graph();
        List<RefNode> nodes =
                arguments.isEmpty() ? List.of() : List.of(arguments.get(0).nodeIn(graph));
        session.refs().admit();
        RefNode node = new RefNode(FunctionNames.of(requireNonNull(function.function())));
        Ref<T> ref = new Ref<>(session.refs(), node, serializer);
        try (BroadcastCapture capture = session.captureBroadcasts()) {
            byte[] encoded = serializer.serialize(function);
            // The object may store a handle.
            capture.keepUntilClosed();
            graph.add(node, ref, supervisor.call(session, node, ref, encoded, capture.leases(), nodes), arguments);
        } finally {
            Reference.reachabilityFence(this);
        }
        return ref;
    }

    @Override
    public void close() {
        boolean first = !closed.getAndSet(true);
        watch.cancel();
        supervisor.close();
        try {
            Outcome.Failed failure = supervisor.ended().get().orElse(null);
            JobFailedException thrown =
                    first && failure != null ? failure.exception().get() : null;
            // With no cause, the object went with its executor or its cluster.
            if (thrown != null && thrown.getCause() != null) {
                throw thrown;
            }
        } catch (InterruptedException e) {
            supervisor.kill("the thread that closed it was interrupted");
            Thread.currentThread().interrupt();
        } catch (ExecutionException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public String toString() {
        return supervisor.toString();
    }
}
