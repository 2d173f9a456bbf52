package io.dispatchery.core.scheduler.outbox;

import io.dispatchery.core.protocol.Message;
import io.dispatchery.core.protocol.Message.Batch;
import io.dispatchery.core.protocol.Message.LaunchTask;
import io.dispatchery.core.protocol.Pacing;
import io.dispatchery.core.scheduler.environment.Effects;
import io.dispatchery.core.scheduler.environment.ExecutorLink;
import java.util.ArrayList;
import java.util.List;

/** Decides when messages go to executors. Each executor gets its messages in order, and one batch at most for a turn. */
public final class Outboxes {
    private final Effects effects;
    private final List<Outbox> due = new ArrayList<>();
    private final List<Outbox> holding = new ArrayList<>();
    private boolean alarmIsSet;

    /** How soon a message must leave. It takes all earlier ones along. */
    private enum Urgency {
        /** The messages go by the next tick. */
        LATER,
        /** The messages go when the executor next reports, or else at the alarm. */
        AFTER_REPORT,
        /** The messages go at the end of this turn. */
        NOW
    }

    public Outboxes(Effects effects) {
        this.effects = effects;
    }

    public Outbox open(ExecutorLink link) {
        return new Outbox(link);
    }

    /** Makes all that is held back due. Called at each tick and at the alarm. */
    public void stopHolding() {
        for (Outbox outbox : holding) {
            outbox.listedAsHolding = false;
            outbox.raise(Urgency.NOW);
        }
        holding.clear();
    }

    public void alarm() {
        alarmIsSet = false;
        stopHolding();
    }

    /** Sends what is due. Called at the end of each turn. */
    public void flush() {
        for (int i = 0; i < due.size(); i++) {
            due.get(i).flush();
        }
        due.clear();
    }

    /** The messages for one executor. */
    public final class Outbox {
        private final ExecutorLink link;
        private List<Message> messages = new ArrayList<>();
        private Urgency urgency = Urgency.LATER;
        private boolean listedAsHolding;

        /** Whether the executor has had a launch since its last report, and so will report again. */
        private boolean reportIsDue;

        private boolean closed;

        private Outbox(ExecutorLink link) {
            this.link = link;
        }

        /** Sends the message at the end of this turn. */
        public void send(Message message) {
            add(message, Urgency.NOW);
        }

        /** Sends the message with the next one, or else at the next tick. */
        public void sendLater(Message message) {
            add(message, Urgency.LATER);
        }

        /** Launches that the executor has no slot for yet gather until it reports, and then go as one batch. */
        public void sendLaunch(LaunchTask launch, boolean hasNoSlot) {
            add(launch, hasNoSlot && reportIsDue ? Urgency.AFTER_REPORT : Urgency.NOW);
            reportIsDue = true;
        }

        /** The executor has reported the end of attempts. */
        public void reported() {
            reportIsDue = urgency == Urgency.AFTER_REPORT;
            if (reportIsDue) {
                raise(Urgency.NOW);
            }
        }

        /** Sends what has gathered at once, as a large message needs so that no batch holds several. */
        public void flush() {
            urgency = Urgency.LATER;
            if (!messages.isEmpty()) {
                Batch batch = new Batch(messages);
                messages = new ArrayList<>();
                link.send(batch);
            }
        }

        /** Ends the connection. What has gathered is dropped, and so are later messages. */
        public void close(String reason) {
            closed = true;
            messages.clear();
            link.close(reason);
        }

        private void add(Message message, Urgency least) {
            if (closed) {
                return;
            }
            messages.add(message);
            raise(least);
            if (urgency != Urgency.NOW && !listedAsHolding) {
                listedAsHolding = true;
                holding.add(this);
            }
        }

        private void raise(Urgency least) {
            if (least.compareTo(urgency) <= 0) {
                return;
            }
            urgency = least;
            if (least == Urgency.NOW) {
                due.add(this);
            } else if (!alarmIsSet) {
                alarmIsSet = true;
                effects.setAlarm(Pacing.HOLD_NANOS);
            }
        }
    }
}
