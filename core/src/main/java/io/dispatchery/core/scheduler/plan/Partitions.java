package io.dispatchery.core.scheduler.plan;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import io.dispatchery.core.scheduler.cluster.ExecutorState;
import io.dispatchery.core.scheduler.graph.StageState;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The state of each partition of one stage, and every move between states.
 *
 * <pre>
 * IDLE -> WAITING <-> READY -> RUNNING -> IDLE
 * </pre>
 *
 * A running partition whose attempts end without success goes back to waiting or ready, at once or by way of DELAYED. Any
 * partition becomes idle when no job wants it any more.
 */
public final class Partitions {
    private static final State[] NO_STATES = {};
    private static final int[] NO_COUNTS = {};

    private enum State {
        /** It is done, or no job wants it. In every other state it is <em>needed</em>. */
        IDLE,
        /** It lacks a one-to-one input. */
        WAITING,
        /** It can be launched, once the stage's barriers are complete. */
        READY,
        /** It has a live attempt. */
        RUNNING,
        /** It sits out a back-off, or waits to hear why its executor died. */
        DELAYED
    }

    private final StageState stage;
    private final ReadyRanges readyRanges = new ReadyRanges();

    /** The array reaches only as far as partitions have been wanted. */
    private State[] states = NO_STATES;

    /** How many one-to-one inputs each needed partition lacks. Empty if the stage has none. */
    private int[] missingInputs = NO_COUNTS;

    private @Nullable Constraints constraints;
    private int needed;
    private int ready;
    private int running;

    Partitions(StageState stage) {
        this.stage = stage;
    }

    public int needed() {
        return needed;
    }

    public int running() {
        return running;
    }

    /** How many partitions are ready, with a constraint or without. */
    public int ready() {
        return ready;
    }

    public boolean isNeeded(int partition) {
        return state(partition) != State.IDLE;
    }

    public boolean isReady(int partition) {
        return state(partition) == State.READY;
    }

    public boolean isRunning(int partition) {
        return state(partition) == State.RUNNING;
    }

    public boolean isDelayed(int partition) {
        return state(partition) == State.DELAYED;
    }

    /** Whether the partition's last attempt failed or was lost. */
    public boolean isRetry(int partition) {
        return constraints != null && constraints.isRetry(partition);
    }

    private State state(int partition) {
        return partition < states.length ? states[partition] : State.IDLE;
    }

    /** No partition from this one on is needed. */
    int capacity() {
        return states.length;
    }

    void grow(int least) {
        int before = states.length;
        states = Arrays.copyOf(states, Math.min(stage.partitions(), Math.max(least, 2 * before)));
        Arrays.fill(states, before, states.length, State.IDLE);
        if (stage.hasOneToOneInputs()) {
            missingInputs = Arrays.copyOf(missingInputs, states.length);
        }
    }

    /** These idle partitions are wanted, and absent. */
    void need(int from, int to) {
        if (!stage.hasOneToOneInputs() && !stage.spec().hasPreferredHosts()) {
            move(from, to, State.READY);
            readyRanges.add(from, to, null, false);
            return;
        }
        for (int partition = from; partition < to; partition++) {
            if (missingInputs.length > 0) {
                missingInputs[partition] = countMissingInputs(partition);
            }
            enqueue(partition, false);
        }
    }

    private int countMissingInputs(int partition) {
        int missing = 0;
        for (StageState.Edge edge : stage.oneToOneInputsOf(partition)) {
            missing += edge.isBarrier() || edge.producer().ledger().isPresent(partition - edge.offset()) ? 0 : 1;
        }
        return missing;
    }

    /** These needed partitions are done, or no longer wanted. */
    void dismiss(int from, int to) {
        move(from, to, State.IDLE);
        for (int partition = from; constraints != null && partition < to; partition++) {
            constraints.clear(partition);
        }
    }

    /** One input of each of these partitions is present now. */
    void inputArrived(int from, int to) {
        for (int partition = from; partition < Math.min(to, states.length); partition++) {
            if (isNeeded(partition) && --missingInputs[partition] == 0 && states[partition] == State.WAITING) {
                enqueue(partition, false);
            }
        }
    }

    /** One input of the partition is absent now. An attempt that runs may have read it already, and goes on. */
    void inputLost(int partition) {
        if (isNeeded(partition)) {
            missingInputs[partition]++;
            if (states[partition] == State.READY) {
                move(partition, State.WAITING);
            } else if (constraints != null) {
                constraints.withdraw(partition);
            }
        }
    }

    /** These partitions have a new attempt each. */
    public void launched(int from, int to) {
        move(from, to, State.RUNNING);
    }

    /** Those of these partitions that were running have no live attempt any more, through no fault of theirs. */
    void requeue(int from, int to) {
        for (int partition = from; partition < Math.min(to, states.length); partition++) {
            if (states[partition] == State.RUNNING) {
                enqueue(partition, true);
            }
        }
    }

    /** A needed partition with no live attempt is to be tried again, under this constraint. */
    void retry(int partition, Constraint constraint) {
        delay(partition);
        constraints().setRetry(partition, constraint);
        enqueue(partition, true);
    }

    /** A needed partition with no live attempt must wait for {@link #retry}. */
    void delay(int partition) {
        move(partition, State.DELAYED);
    }

    /** A running partition would like a second attempt. It gets none while it lacks an input. */
    void offerTwin(int partition, Constraint constraint) {
        if (hasInputs(partition)) {
            constraints().offer(partition, constraint);
        }
    }

    private void enqueue(int partition, boolean atFront) {
        if (!hasInputs(partition)) {
            move(partition, State.WAITING);
            return;
        }
        move(partition, State.READY);
        if (constraints == null || !constraints.offerIfConstrained(partition)) {
            lineUp(partition, atFront);
        }
    }

    private void lineUp(int partition, boolean atFront) {
        ExecutorState holder = preferred(partition);
        List<String> hosts = stage.spec().preferredHosts(partition);
        if (holder != null || hosts.isEmpty()) {
            readyRanges.add(partition, partition + 1, holder, atFront);
        } else {
            hosts.forEach(host -> readyRanges.add(partition, partition + 1, host, atFront));
        }
    }

    private boolean hasInputs(int partition) {
        return missingInputs.length == 0 || missingInputs[partition] == 0;
    }

    private void move(int partition, State next) {
        move(partition, partition + 1, next);
    }

    private void move(int from, int to, State next) {
        for (int start = from, end; start < to; start = end) {
            end = endOfSameState(start, to);
            count(states[start], start - end);
        }
        count(next, to - from);
        Arrays.fill(states, from, to, next);
        for (int partition = from; constraints != null && partition < to; partition++) {
            constraints.withdraw(partition);
        }
    }

    private int endOfSameState(int from, int limit) {
        int end = from + 1;
        while (end < limit && states[end] == states[from]) {
            end++;
        }
        return end;
    }

    private void count(State state, int change) {
        needed += state == State.IDLE ? 0 : change;
        ready += state == State.READY ? change : 0;
        running += state == State.RUNNING ? change : 0;
    }

    private Constraints constraints() {
        if (constraints == null) {
            constraints = new Constraints();
        }
        return constraints;
    }

    /** The executor that holds the partition's first one-to-one input, if any does. */
    public @Nullable ExecutorState preferred(int partition) {
        List<StageState.Edge> edges = stage.oneToOneInputsOf(partition);
        return edges.isEmpty()
                ? null
                : edges.get(0)
                        .producer()
                        .ledger()
                        .holder(partition - edges.get(0).offset());
    }

    /** How many partitions are ready and have no constraint. */
    public int unconstrained() {
        return ready - (constraints == null ? 0 : constraints.offeredRetries());
    }

    /** The constraints under which some partition can be launched, other than none. */
    public Set<Constraint> offeredConstraints() {
        return constraints == null ? Set.of() : constraints.offered();
    }

    /** The first partition that is offered under one of {@link #offeredConstraints}. */
    public int next(Constraint constraint) {
        return constraints().first(constraint);
    }

    /** One of the {@link #unconstrained} partitions: one that prefers the executor or its host, if there is such. */
    public int next(ExecutorState executor) {
        return nextRange(executor).from();
    }

    /** How many partitions, from {@link #next(ExecutorState)} on, can go in one launch. */
    public int runLength(ExecutorState executor, int most) {
        ReadyRanges.Range range = nextRange(executor);
        int from = range.from();
        int limit = Math.min(from + Math.min(most, range.to() - from), stage.endOfSameInputs(from));
        int end = constraints == null ? endOfSameState(from, limit) : from + 1;
        while (end < limit && isUnconstrained(end)) {
            end++;
        }
        return stage.attemptCounts().endOfSame(from, end) - from;
    }

    private ReadyRanges.Range nextRange(ExecutorState executor) {
        while (true) {
            ReadyRanges.Range range = requireNonNull(readyRanges.first(executor), "no partition is ready");
            while (range.from() < range.to()) {
                int first = range.from();
                if (isUnconstrained(first)) {
                    return range;
                }
                range.dropBelow(states[first] == State.READY ? first + 1 : endOfSameState(first, range.to()));
            }
        }
    }

    private boolean isUnconstrained(int partition) {
        return states[partition] == State.READY && (constraints == null || !constraints.isOffered(partition));
    }

    /** Throws {@link IllegalStateException} if a count or a state is not what the ledgers of the inputs imply. */
    void checkInvariants() {
        for (int partition = 0; partition < states.length; partition++) {
            State state = states[partition];
            int missing = countMissingInputs(partition);
            checkState(
                    state == State.IDLE || (hasInputs(partition) ? 0 : missingInputs[partition]) == missing,
                    "task %s of %s miscounts its inputs",
                    partition,
                    stage);
            checkState(
                    state != (missing == 0 ? State.WAITING : State.READY),
                    "task %s of %s is wrongly %s",
                    partition,
                    stage,
                    state);
        }
        List<State> all = Arrays.asList(states);
        checkState(
                needed == states.length - Collections.frequency(all, State.IDLE)
                        && ready == Collections.frequency(all, State.READY)
                        && running == Collections.frequency(all, State.RUNNING),
                "%s miscounts its partitions",
                stage);
    }
}
