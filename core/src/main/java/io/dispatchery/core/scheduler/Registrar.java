package io.dispatchery.core.scheduler;

import io.dispatchery.api.event.Event.ExecutorAdded;
import io.dispatchery.core.protocol.Message;
import io.dispatchery.core.protocol.Message.RegisterExecutor;
import io.dispatchery.core.protocol.Message.RegisterExecutorFailed;
import io.dispatchery.core.protocol.Message.RegisterOtherVersion;
import io.dispatchery.core.protocol.Message.RegisteredExecutor;
import io.dispatchery.core.scheduler.attempt.Attempts;
import io.dispatchery.core.scheduler.cluster.ExecutorState;
import io.dispatchery.core.scheduler.cluster.Fleet;
import io.dispatchery.core.scheduler.cluster.Membership;
import io.dispatchery.core.scheduler.environment.Effects;
import io.dispatchery.core.scheduler.environment.ExecutorLink;
import io.dispatchery.core.scheduler.outbox.Events;
import io.dispatchery.core.scheduler.placement.Placement;
import io.dispatchery.core.scheduler.recovery.Departures;
import org.jspecify.annotations.Nullable;

/** Admits an executor that asks to register, or tells it why not. */
final class Registrar {
    private final Membership members;
    private final Fleet fleet;
    private final Attempts attempts;
    private final Placement placement;
    private final Departures departures;
    private final Events events;
    private final Effects effects;

    Registrar(
            Membership members,
            Fleet fleet,
            Attempts attempts,
            Placement placement,
            Departures departures,
            Events events,
            Effects effects) {
        this.members = members;
        this.fleet = fleet;
        this.attempts = attempts;
        this.placement = placement;
        this.departures = departures;
        this.events = events;
        this.effects = effects;
    }

    /** Takes a message from a link that belongs to no member, and ignores it unless it asks to register. */
    void receive(ExecutorLink link, Message message, boolean driverIsStopping) {
        if (message instanceof RegisterExecutor registration) {
            String objection = driverIsStopping ? "the driver is stopping" : objection(registration);
            if (objection == null) {
                admit(link, registration);
            } else {
                refuse(link, objection);
            }
        } else if (message instanceof RegisterOtherVersion other) {
            refuse(
                    link,
                    "the executor speaks protocol version " + other.version() + " and the driver " + Message.VERSION
                            + "; give both the same release of Dispatchery");
        }
    }

    private @Nullable String objection(RegisterExecutor registration) {
        String id = registration.info().id();
        String objection = members.objection(registration);
        return objection == null && fleet.isRetired(id) ? "the driver has given up on executor " + id : objection;
    }

    private void admit(ExecutorLink link, RegisterExecutor registration) {
        ExecutorState executor = members.add(registration, link);
        attempts.registered(executor);
        placement.reported(executor, false);
        if (fleet.registered(executor)) {
            departures.manage(executor);
        }
        executor.outbox().send(new RegisteredExecutor(link.host(), events.isListening()));
        if (events.isListening()) {
            events.add(new ExecutorAdded(events.time(), executor.info()));
        }
        effects.clusterChanged();
    }

    private static void refuse(ExecutorLink link, String reason) {
        link.send(new RegisterExecutorFailed(reason));
        link.close(reason);
    }
}
