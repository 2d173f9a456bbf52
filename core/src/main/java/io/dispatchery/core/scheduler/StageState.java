package io.dispatchery.core.scheduler;

import io.dispatchery.api.job.Needs;
import io.dispatchery.api.job.Stage;
import io.dispatchery.core.code.Code;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * A stage that a job, a lease or a later stage refers to. Ids rise from inputs to consumers.
 *
 * <p>A partition is <em>needed</em> while a job demands it and the ledger lacks it. A needed partition is in exactly one
 * place: on an executor, in {@link #pending}, in {@link #retries}, or awaiting a verdict.
 */
final class StageState implements Comparable<StageState> {
    private static final int AVERAGED_SAMPLES = 8;

    final long id;
    final Stage spec;
    final Code code;
    final List<StageState> inputs;
    final Set<StageState> consumers = new LinkedHashSet<>();
    final Ledger ledger;

    /** Whether it has a one-to-one input, beside which a partition would rather run. */
    final boolean hasPreferences;

    /** For each job that uses the stage, the partitions that were missing when the job was last planned. */
    final Map<JobState, BitSet> demands = new LinkedHashMap<>(4);

    final BitSet needed = new BitSet();
    final BitSet pending = new BitSet();

    /** Partitions with a {@link Trouble}, or that want a speculative twin, which are placed one by one. */
    final NavigableSet<Integer> retries = new TreeSet<>();

    final Map<Integer, Trouble> troubles = new HashMap<>();

    /** For each partition, its attempts that are not killed, chained by {@link Attempt#twin}. */
    final @Nullable Attempt[] live;

    final int[] launches;
    final Set<ExecutorData> definedOn = new LinkedHashSet<>();

    /** Pending partitions by the executor that holds their one-to-one input. Stale entries are skipped. */
    @Nullable
    Map<ExecutorData, Deque<Integer>> local;

    /** The executor that is being cleared for it. */
    @Nullable
    ExecutorData awaited;

    /** How many jobs have been given its accumulator updates. */
    long editions;

    int leases;
    int neededCount;

    /** No pending partition is below this. */
    int firstPending;

    /** No partition from this one on has ever been launched. */
    int launchedBelow;

    /** How many of its attempts executors hold, killed ones too. */
    int attempts;

    /** A moving average of its attempts' run time, or zero before the first success. */
    long meanNanos;

    /** What an attempt took in earlier stages like it, or zero. */
    long guessedNanos;

    private int samples;

    boolean guessed;
    boolean started;
    boolean touched;

    StageState(long id, Stage spec, Code code, List<StageState> inputs, boolean sharedStore) {
        this.id = id;
        this.spec = spec;
        this.code = code;
        this.inputs = inputs;
        this.hasPreferences = !inputs.isEmpty() && spec.inputs().stream().anyMatch(Stage.Input::oneToOne);
        this.ledger = new Ledger(id, spec.partitions(), sharedStore);
        this.live = new Attempt[spec.partitions()];
        this.launches = new int[spec.partitions()];
    }

    int partitions() {
        return live.length;
    }

    boolean isGang() {
        return spec.needs().gang();
    }

    /** Whether its attempts need one slot and nothing else, so that they can wait in an executor's queue. */
    boolean isQueueable() {
        Needs needs = spec.needs();
        return needs.cores() == 1 && needs.resources().isEmpty() && !needs.gang();
    }

    /** This many attempts have succeeded, after running for this long each. */
    void measured(int count, long runNanos) {
        int weight = Math.min(count, AVERAGED_SAMPLES);
        samples = Math.min(samples + weight, AVERAGED_SAMPLES);
        meanNanos = Math.max(1, meanNanos + (runNanos - meanNanos) * weight / samples);
    }

    /** How long an attempt is likely to run, or zero if nothing is known. */
    long expectedNanos() {
        return meanNanos > 0 ? meanNanos : guessedNanos;
    }

    /** The job on whose behalf it runs. */
    @Nullable
    JobState owner() {
        for (Map.Entry<JobState, BitSet> demand : demands.entrySet()) {
            if (!demand.getValue().isEmpty()) {
                return demand.getKey();
            }
        }
        return null;
    }

    List<JobState> jobsThatNeed(int partition) {
        return demands.entrySet().stream()
                .filter(demand -> demand.getValue().get(partition))
                .map(Map.Entry::getKey)
                .toList();
    }

    /** Whether it has something to place, and its inputs are there. */
    boolean isReady() {
        if (pending.isEmpty() && retries.isEmpty()) {
            return false;
        }
        for (StageState input : inputs) {
            if (input.neededCount > 0) {
                return false;
            }
        }
        return true;
    }

    int nextPending() {
        int next = pending.nextSetBit(firstPending);
        firstPending = next < 0 ? partitions() : next;
        return next;
    }

    /** Puts a partition up for placement, if it is needed and nothing else is seeing to it. */
    void offer(int partition) {
        if (!needed.get(partition) || live[partition] != null) {
            return;
        }
        Trouble trouble = troubles.isEmpty() ? null : troubles.get(partition);
        if (trouble != null && trouble.awaitsVerdict) {
            return;
        }
        if (trouble == null || isGang()) {
            retries.remove(partition);
            pending.set(partition);
            firstPending = Math.min(firstPending, partition);
        } else {
            retries.add(partition);
        }
    }

    void addLive(Attempt attempt) {
        attempt.twin = liveAlone(attempt.partition);
        setLive(attempt, attempt);
    }

    /** The partition's first live attempt, set apart from its neighbours. */
    @Nullable
    Attempt liveAlone(int partition) {
        Attempt held = live[partition];
        return held == null ? null : held.executor.attempts.setApart(held, partition - held.partition, 1);
    }

    void setLive(Attempt range, @Nullable Attempt first) {
        Arrays.fill(live, range.partition, range.end(), first);
    }

    /** A partition has at most two live attempts. */
    void removeLive(Attempt attempt) {
        Attempt first = live[attempt.partition];
        if (first == attempt) {
            setLive(attempt, attempt.twin);
        } else if (first != null && first.twin == attempt) {
            first.twin = null;
        }
    }

    @Override
    public int compareTo(StageState other) {
        return Long.compare(id, other.id);
    }
}
