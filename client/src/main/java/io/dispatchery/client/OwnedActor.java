package io.dispatchery.client;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.job.JobFailedException;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.client.graph.HandleCleaner;
import io.dispatchery.client.graph.Outcome;
import io.dispatchery.client.graph.RefNode;
import io.dispatchery.client.graph.Supervisor;
import java.io.Serializable;
import java.lang.ref.Reference;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;

/** The driver's side of an actor's handle. All the driver's threads count as one caller. */
final class OwnedActor implements ActorTarget {
    private static final long serialVersionUID = 1;

    private final transient Session session;
    private final transient Supervisor supervisor;
    private final transient Serializer serializer;
    private final transient HandleCleaner.Watch watch;
    private final transient AtomicBoolean closed = new AtomicBoolean();

    OwnedActor(Session session, Supervisor supervisor, Serializer serializer) {
        this.session = session;
        this.supervisor = supervisor;
        this.serializer = serializer;
        this.watch = session.cleaner().watch(this, supervisor::close);
    }

    /** A task in the driver's JVM that finds the handle in a static field is treated as if it had captured it. */
    @Override
    public <T> Ref<T> call(Serializable function, List<Ref<?>> arguments) {
        Refs refs = session.refs();
        if (Session.ownTask(refs.applicationId()) != null) {
            return share().call(function, arguments);
        }
        if (closed.get()) {
            throw new DispatcheryException(this + " is closed");
        }
        List<RefNode> nodes =
                arguments.isEmpty() ? List.of() : List.of(arguments.get(0).nodeIn(refs.graph()));
        refs.admit();
        RefNode node = new RefNode(FunctionNames.of(function));
        Ref<T> ref = new Ref<>(refs, node, serializer);
        try (BroadcastCapture capture = session.captureBroadcasts()) {
            byte[] encoded = serializer.serialize(function);
            // The object may store a handle.
            capture.keepUntilClosed();
            supervisor.add(supervisor.call(session, node, encoded, capture.leases(), nodes), node, ref, arguments);
        } finally {
            Reference.reachabilityFence(this);
        }
        return ref;
    }

    @Override
    public void close() {
        session.checkNotInTask("close an actor");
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
        } finally {
            session.actors().forget(supervisor);
        }
    }

    /** A copy may end up anywhere, such as in another actor's object, so from now on only closing ends the actor. */
    private Copy share() {
        watch.cancel();
        session.actors().share(supervisor);
        if (closed.get() && supervisor.ended().isDone()) {
            session.actors().forget(supervisor);
        }
        return new Copy(session.driver().applicationId(), supervisor.id(), toString());
    }

    private Object writeReplace() {
        return share();
    }

    @Override
    public String toString() {
        return supervisor.toString();
    }
}
