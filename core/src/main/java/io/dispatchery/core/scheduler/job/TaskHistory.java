package io.dispatchery.core.scheduler.job;

import io.dispatchery.core.protocol.Ending;
import io.dispatchery.core.scheduler.cluster.ExecutorState;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What has gone wrong with one partition of one stage. Every count is under a budget. */
public final class TaskHistory {
    /** The id of the last attempt that threw on each executor, since the last success. */
    private final Map<ExecutorState, Long> failedOn = new LinkedHashMap<>(2);

    /** The executors that died unexplained while they held an attempt, since the last success. */
    private final List<ExecutorState> diedOn = new ArrayList<>(0);

    /** The executors that an output was lost with. Which budget each comes under may be known only later. */
    private final List<ExecutorState> lostHolders = new ArrayList<>(0);

    private Ending.@Nullable Failed thrownFirst;
    private long nanosToDeath;
    private boolean outlivedIsolation;
    private boolean twinsForbidden;
    private int failures;
    private int lostAttempts;
    private int damagedOutputs;

    /** How often an attempt threw, ran out of time, or was found to kill its executor, since the last success. */
    public int failures() {
        return failures;
    }

    /** Takes what the attempt threw, if it did. */
    public void addFailure(Ending.@Nullable Failed thrown) {
        if (failures++ == 0) {
            thrownFirst = thrown;
        }
    }

    /** What the first of those failures threw, which is often the cause of the later ones. */
    public Ending.@Nullable Failed thrownFirst() {
        return thrownFirst;
    }

    /** One of two twins has failed. That costs no try, so it must not happen again. */
    public void forbidTwins() {
        twinsForbidden = true;
    }

    public boolean mayHaveTwin() {
        return !twinsForbidden;
    }

    public Map<ExecutorState, Long> failedOn() {
        return Collections.unmodifiableMap(failedOn);
    }

    public void threwOn(ExecutorState executor, long attemptId) {
        failedOn.put(executor, attemptId);
    }

    public List<ExecutorState> diedOn() {
        return Collections.unmodifiableList(diedOn);
    }

    /** One death may be anyone's doing. A task that has been at two is suspected of causing them. */
    public boolean isSuspect() {
        return diedOn.size() >= 2;
    }

    /**
     * The executor died this long after the attempt's launch.
     *
     * @param outlived whether the attempt had run alone for as long as it may, and the death came only in company
     */
    public void addDeath(ExecutorState executor, long afterNanos, boolean outlived) {
        if (!isSuspect()) {
            nanosToDeath = diedOn.isEmpty() ? afterNanos : Math.max(nanosToDeath, afterNanos);
        }
        diedOn.add(executor);
        outlivedIsolation = outlived;
    }

    /** The longer of the two runs that made it a suspect. Later ones say nothing, as they may wait for work that they hold up. */
    public long nanosToDeath() {
        return nanosToDeath;
    }

    public boolean outlivedIsolation() {
        return outlivedIsolation;
    }

    /** The executor's death has turned out to be no task's doing. */
    public void removeDeath(ExecutorState executor) {
        diedOn.remove(executor);
    }

    /** An attempt went with its executor, and that was not counted as a failure. */
    public void addLostAttempt() {
        lostAttempts++;
    }

    public void addLostOutput(ExecutorState holder) {
        lostHolders.add(holder);
    }

    public void addDamagedOutput() {
        damagedOutputs++;
    }

    /** How many attempts were lost, and how many outputs with an executor that was {@linkplain Health#isExcused excused}. */
    public int preemptions() {
        return lostAttempts + excusedHolders();
    }

    /** How many outputs were damaged, or lost with an executor that has no excuse. */
    public int recomputations() {
        return damagedOutputs + lostHolders.size() - excusedHolders();
    }

    private int excusedHolders() {
        return (int) lostHolders.stream()
                .filter(holder -> holder.health().isExcused())
                .count();
    }

    /** A success ends a run of failures. It undoes no loss, or an output could be lost again and again for ever. */
    public void endRunOfFailures() {
        failedOn.clear();
        diedOn.clear();
        failures = 0;
        thrownFirst = null;
    }

    /** Gives the jobs that outlive a spent budget a fresh one. */
    public void reset() {
        endRunOfFailures();
        lostHolders.clear();
        lostAttempts = 0;
        damagedOutputs = 0;
    }
}
