package io.dispatchery.testkit.simulator;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** What was done to one executor, and when the driver learned of its end. Times are the {@link Referee}'s turns. */
final class Fate {
    private static final int NOT_YET = Integer.MAX_VALUE;

    private final Set<Harm> harms = EnumSet.noneOf(Harm.class);
    private final List<Task> lostTasks = new ArrayList<>();
    private int leftAt = NOT_YET;
    private int explainedAt = NOT_YET;
    private boolean answeredFor;

    /** What the simulated world can do to an executor. */
    enum Harm {
        CRASHED,
        /** A task killed it. */
        HALTED,
        PAUSED,
        /** Its connection was cut or delayed. */
        BAD_LINK,
        /** A block that it wrote was damaged, or a reader could not reach it while it lived. */
        BAD_BLOCKS,
        /** A reader tried to reach it after its death. */
        MISSED,
        GIVEN_NOTICE,
        /** Its host or the user took it away, or one of its attempts ignored a kill. */
        TAKEN_AWAY
    }

    void add(Harm harm) {
        harms.add(harm);
    }

    boolean has(Harm harm) {
        return harms.contains(harm);
    }

    /** The tasks whose attempts were lost with it. */
    List<Task> lostTasks() {
        return lostTasks;
    }

    void left(int turn) {
        leftAt = Math.min(leftAt, turn);
    }

    boolean hadLeftBefore(int turn) {
        return leftAt < turn;
    }

    /** The driver has its host's word on why it ended. */
    void explained(int turn) {
        explainedAt = Math.min(explainedAt, turn);
    }

    boolean wasExplainedBefore(int turn) {
        return explainedAt < turn;
    }

    /** The task that killed it is a suspect, which the driver must hold responsible. */
    void answeredForBySuspect() {
        answeredFor = true;
    }

    boolean mayFallSilent() {
        return has(Harm.PAUSED) || has(Harm.BAD_LINK);
    }

    /** Whether the driver may rightly take its end for a task's doing. */
    boolean mayDieUnexplained() {
        return has(Harm.CRASHED) || has(Harm.HALTED) || mayFallSilent();
    }

    /** Whether the loss of an output that it held may rightly count as a recomputation, in this turn. */
    boolean mayCostRecomputations(int turn) {
        return has(Harm.CRASHED)
                || has(Harm.BAD_BLOCKS)
                || mayFallSilent()
                || (has(Harm.HALTED) && !answeredFor)
                || (has(Harm.MISSED) && !wasExplainedBefore(turn));
    }
}
