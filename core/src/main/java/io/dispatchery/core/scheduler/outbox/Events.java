package io.dispatchery.core.scheduler.outbox;

import io.dispatchery.api.event.Event;
import io.dispatchery.core.protocol.Pacing;
import io.dispatchery.core.scheduler.environment.Effects;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Collects one turn's events for listeners. Those who make events first ask whether anyone listens. */
public final class Events {
    private final Effects effects;
    private final boolean listening;
    private List<Event> batch = new ArrayList<>();
    private @Nullable Instant time;
    private boolean alarmIsSet;

    public Events(Effects effects, boolean listening) {
        this.effects = effects;
        this.listening = listening;
    }

    public boolean isListening() {
        return listening;
    }

    /** The time that all of this turn's events show. */
    public Instant time() {
        if (time == null) {
            time = effects.wallTime();
        }
        return time;
    }

    public void add(Event event) {
        batch.add(event);
    }

    /** Whether launches have to wait for a listener. If so, another turn comes in a moment. */
    public boolean holdLaunches() {
        boolean behind = listening && effects.listenersAreBehind();
        if (behind && !alarmIsSet) {
            alarmIsSet = true;
            effects.setAlarm(Pacing.HOLD_NANOS);
        }
        return behind;
    }

    public void alarm() {
        alarmIsSet = false;
    }

    /** Publishes the events. Called at the end of each turn. */
    public void flush() {
        if (!batch.isEmpty()) {
            effects.publish(batch);
            batch = new ArrayList<>();
            time = null;
        }
    }
}
