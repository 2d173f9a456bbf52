package io.dispatchery.core.scheduler.recovery;

import io.dispatchery.api.backend.ExitCause;
import io.dispatchery.api.event.Event.ExecutorRemoved;
import io.dispatchery.core.protocol.Message.StopExecutor;
import io.dispatchery.core.scheduler.cluster.ExecutorState;
import io.dispatchery.core.scheduler.cluster.Fleet;
import io.dispatchery.core.scheduler.cluster.Membership;
import io.dispatchery.core.scheduler.environment.Clock;
import io.dispatchery.core.scheduler.environment.Effects;
import io.dispatchery.core.scheduler.graph.Residents;
import io.dispatchery.core.scheduler.outbox.Events;
import io.dispatchery.core.scheduler.outbox.Log;
import io.dispatchery.core.scheduler.placement.Placement;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** How an executor leaves, and the wait for its backend to say why. */
public final class Departures {
    private static final long CAUSE_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final Membership members;
    private final Fleet fleet;
    private final Residents residents;
    private final ExecutorLosses losses;
    private final Placement placement;
    private final Events events;
    private final Log log;
    private final Effects effects;
    private final Clock clock;

    /** The executors that the backend started, and so will say how they end. */
    private final Set<ExecutorState> managed = new HashSet<>();

    private final Map<String, Unexplained> unexplained = new HashMap<>();

    /** The managed executors that were given notice. Their host may say why only after they have drained and left. */
    private final Set<String> givenNotice = new HashSet<>();

    private boolean driverIsStopping;

    /** A managed executor whose connection has ended. */
    private record Unexplained(
            ExecutorState executor, ExecutorLosses.Loss loss, boolean draining, Clock.Timer timeout) {}

    public Departures(
            Membership members,
            Fleet fleet,
            Residents residents,
            ExecutorLosses losses,
            Placement placement,
            Events events,
            Log log,
            Effects effects,
            Clock clock) {
        this.members = members;
        this.fleet = fleet;
        this.residents = residents;
        this.losses = losses;
        this.placement = placement;
        this.events = events;
        this.log = log;
        this.effects = effects;
        this.clock = clock;
    }

    /** The backend started this executor. */
    public void manage(ExecutorState executor) {
        managed.add(executor);
    }

    void noticeGiven(ExecutorState executor) {
        if (managed.contains(executor)) {
            givenNotice.add(executor.id());
        }
    }

    /** The executors that end from now on were asked to, which is no news. */
    public void driverIsStopping() {
        driverIsStopping = true;
    }

    /** The driver ends the executor. An end that it saw coming is no task's fault. */
    public void remove(ExecutorState executor, ExitCause cause) {
        boolean blameless = cause.blameless() || executor.life() == ExecutorState.Life.DRAINING;
        executor.link().send(new StopExecutor(cause.reason(), blameless));
        conclude(executor, depart(executor, cause.reason()), blameless, cause.reason());
    }

    /** The connection ended. The backend may know why, and stopping the executor now could hide that. */
    public void disconnected(ExecutorState executor, String reason) {
        boolean draining = executor.life() == ExecutorState.Life.DRAINING;
        ExecutorLosses.Loss loss = depart(executor, reason);
        if (managed.contains(executor)) {
            Clock.Timer timeout = clock.after(CAUSE_NANOS, () -> {
                unexplained.remove(executor.id());
                conclude(executor, loss, draining, reason);
            });
            unexplained.put(executor.id(), new Unexplained(executor, loss, draining, timeout));
        } else {
            conclude(executor, loss, draining, reason);
        }
    }

    /** The backend says that an executor has ended. */
    public void exited(String id, ExitCause cause) {
        ExecutorState executor = members.find(id);
        Unexplained known = unexplained.remove(id);
        boolean hadNotice = givenNotice.remove(id);
        if (executor != null) {
            remove(executor, cause);
        } else if (known != null) {
            known.timeout.cancel();
            publishRemoval(id, cause.reason());
            conclude(known.executor, known.loss, cause.blameless() || known.draining, cause.reason());
        } else if (hadNotice && cause.blameless()) {
            publishRemoval(id, cause.reason());
        }
    }

    private ExecutorLosses.Loss depart(ExecutorState executor, String reason) {
        members.remove(executor, reason);
        fleet.left(executor.id());
        placement.departed(executor);
        residents.evict(executor, reason);
        ExecutorLosses.Loss loss = losses.recover(executor, executor + " left: " + reason);
        publishRemoval(executor.id(), reason);
        effects.clusterChanged();
        return loss;
    }

    private void publishRemoval(String executorId, String reason) {
        if (events.isListening() && !driverIsStopping) {
            events.add(new ExecutorRemoved(events.time(), executorId, reason));
        }
    }

    private void conclude(ExecutorState executor, ExecutorLosses.Loss loss, boolean blameless, String reason) {
        int tasks = loss.tasks().size();
        int outputs = loss.outputs().size();
        if (!driverIsStopping && (!blameless || tasks + outputs > 0)) {
            log.warn(executor + " was lost, with " + tasks + " running tasks and " + outputs
                    + " outputs that jobs need: " + reason);
        }
        losses.charge(loss, blameless, executor + " left: " + reason);
        placement.explained(executor, reason);
        residents.forget(executor, reason);
        if (managed.remove(executor)) {
            effects.stopExecutor(executor.id());
        }
    }
}
