package io.dispatchery.core.scheduler.cluster;

import io.dispatchery.api.backend.ExecutorProfile;
import io.dispatchery.api.backend.WaitingTasks;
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

    /** How {@code executors.max} stood in the way of the tasks when the fleet last grew. */
    enum Limit {
        NONE,
        /** Other executors hold the places that the tasks lack. */
        CROWDED_OUT,
        /** All the places that the tasks could ever get are too few. */
        OUT_OF_REACH
    }

    private final String kind;
    private final WaitingTasks wanted;
    private final Backlog backlog;
    private final StartFailures failures;
    private State state = State.UNKNOWN;
    private Limit limit = Limit.NONE;
    private @Nullable ExecutorProfile profile;
    private int offeredCapacity;
    private String obstacle = "";
    private int pending;
    private long waitingSince;

    Shortage(String kind, WaitingTasks wanted, Backlog backlog, StartFailures failures) {
        this.kind = kind;
        this.wanted = wanted;
        this.backlog = backlog;
        this.failures = failures;
    }

    String kind() {
        return kind;
    }

    WaitingTasks wanted() {
        return wanted;
    }

    State state() {
        return state;
    }

    public boolean isForUsualExecutors() {
        return state == State.USUAL;
    }

    Limit limit() {
        return limit;
    }

    void meet(Limit found) {
        limit = found;
    }

    /** The profile of the special executors, or null if there are to be none. */
    @Nullable
    ExecutorProfile profile() {
        return profile;
    }

    /** What the backend's answer or its failures say against an executor for the tasks, or nothing. */
    String obstacle() {
        return obstacle;
    }

    /** How many tasks wait, counted no further than this. */
    long tasks(long most) {
        return most <= 0 ? 0 : backlog.count(most);
    }

    /** Some task must be waiting. */
    public Backlog.Turn turn() {
        return backlog.turn();
    }

    boolean isSuitedBy(ExecutorState executor) {
        return executor.life() == ExecutorState.Life.SERVING && executor.suits(kind, wanted.needs());
    }

    /** How many of the tasks the executor could run at once. */
    int capacityOf(ExecutorState executor) {
        return isSuitedBy(executor) ? executor.slots().capacity(wanted.needs()) : 0;
    }

    /** How many of the tasks an executor that the backend has offered could run at once. */
    int offeredCapacity() {
        return offeredCapacity;
    }

    /** The backend has said what it would start. */
    void offered(ExecutorProfile offer, boolean usual, long now) {
        if (state != State.UNKNOWN) {
            return;
        }
        waitingSince = now;
        recovered();
        offeredCapacity = offer.capacity(wanted.needs());
        if (offeredCapacity == 0) {
            giveUp("a new executor would not suit it (" + offer
                    + "; see the settings executor.cores, executor.resources and executor.labels)");
        } else {
            state = usual ? State.USUAL : State.SPECIAL;
            profile = usual ? null : offer;
        }
    }

    /** The backend has failed to say what it would start. */
    void notOffered(String reason) {
        failures.failed(reason);
        obstacle = "the backend could not say what executor it would start: " + reason;
    }

    void giveUp(String why) {
        state = State.GIVEN_UP;
        limit = Limit.NONE;
        obstacle = why;
    }

    private void recovered() {
        failures.reset();
        obstacle = state == State.GIVEN_UP ? obstacle : "";
    }

    /** No task waits at this moment. */
    void eased(long now) {
        waitingSince = now;
    }

    long waitingSince() {
        return waitingSince;
    }

    /** How many special executors are on their way. */
    int pending() {
        return pending;
    }

    boolean isPauseOver() {
        return failures.isPauseOver();
    }

    /** Whether the backend keeps failing the tasks. It is still asked, but that is no ground for hope. */
    boolean isFailing() {
        return failures.areTooMany();
    }

    void requested() {
        pending++;
    }

    void withdrawn() {
        pending--;
    }

    void registered(ExecutorState executor) {
        pending--;
        recovered();
        if (!isSuitedBy(executor)) {
            giveUp(executor + " was started for it, and does not suit it");
        }
    }

    StartFailures failures() {
        return failures;
    }

    /** A special executor has ended before it registered, and its {@link #failures} have counted that. */
    void notStarted() {
        pending--;
        if (state == State.SPECIAL) {
            obstacle = failures.describe();
        }
    }
}
