package io.dispatchery.core.scheduler.cluster;

import io.dispatchery.api.backend.ExecutorProfile;
import io.dispatchery.api.job.Needs;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/** The tasks that wait in one queue, and what the backend would start for them. It lasts as long as the queue. */
public final class Shortage {
    enum State {
        /** The backend has yet to say what it would start. */
        UNKNOWN,
        /** The executors that the settings describe suit the tasks. */
        USUAL,
        /** The backend has a profile of its own for the tasks. */
        SPECIAL,
        /** No executor is started for the tasks. */
        GIVEN_UP
    }

    private final String kind;
    private final Needs needs;
    private final LongUnaryOperator counter;
    private final StartFailures failures;
    private State state = State.UNKNOWN;
    private @Nullable ExecutorProfile profile;
    private String obstacle = "";
    private int pending;
    private long waitingSince;

    Shortage(String kind, Needs needs, LongUnaryOperator counter, StartFailures failures) {
        this.kind = kind;
        this.needs = needs;
        this.counter = counter;
        this.failures = failures;
    }

    Needs needs() {
        return needs;
    }

    State state() {
        return state;
    }

    /** The profile of the special executors, or null if there are to be none. */
    @Nullable
    ExecutorProfile profile() {
        return profile;
    }

    /** Why no executor is started for the tasks, or nothing. */
    public String obstacle() {
        return obstacle;
    }

    /** How many tasks wait, counted no further than this. */
    long tasks(long most) {
        return most <= 0 ? 0 : counter.applyAsLong(most);
    }

    boolean isSuitedBy(ExecutorState executor) {
        return executor.life() == ExecutorState.Life.SERVING && executor.suits(kind, needs);
    }

    /** The backend has said what it would start. */
    void offered(ExecutorProfile offer, boolean usual, long now) {
        waitingSince = now;
        if (!offer.suits(needs)) {
            giveUp("a new executor would not suit it (" + offer
                    + "; see the settings executor.cores, executor.resources and executor.labels)");
        } else if (state == State.UNKNOWN) {
            state = usual ? State.USUAL : State.SPECIAL;
            profile = usual ? null : offer;
        }
    }

    void giveUp(String why) {
        state = State.GIVEN_UP;
        obstacle = why;
    }

    /** No task waits at this moment. */
    void eased(long now) {
        waitingSince = now;
    }

    long waitingSince() {
        return waitingSince;
    }

    /** Whether a special executor is on its way. */
    boolean isAwaitingExecutor() {
        return pending > 0;
    }

    boolean mayRequest() {
        return pending == 0 && failures.isPauseOver();
    }

    void requested() {
        pending++;
    }

    void withdrawn() {
        pending--;
    }

    void registered(ExecutorState executor) {
        pending--;
        failures.reset();
        if (!isSuitedBy(executor)) {
            giveUp(executor + " was started for it, and does not suit it");
        }
    }

    /** A special executor has ended before it registered. The reason is null if that was nobody's fault. */
    void notStarted(@Nullable String reason) {
        pending--;
        failures.add(reason);
        if (failures.areTooMany()) {
            giveUp(failures.describe());
        }
    }
}
