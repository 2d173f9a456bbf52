package io.dispatchery.core.scheduler;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.job.Needs;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Makes offers: gives free slots, and short queues behind busy ones, to jobs in the policy's order. */
final class Placement {
    /** How many attempts that take no slot one executor may hold. */
    static final int MAX_CORELESS_ATTEMPTS = 10_000;

    /** The work that may wait behind a slot: enough to hide a round trip to the driver. */
    private static final long QUEUE_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    private static final int MAX_QUEUED_PER_SLOT = 8_192;
    private static final int RETRIES_TRIED_PER_TURN = 8;

    private final Membership members;
    private final JobQueue queue;
    private final Attempts attempts;
    private final Recalls recalls;
    private final Precedents precedents = new Precedents();

    /** Executors that have reported since they were last found to have a full queue. */
    private final Set<ExecutorData> hungry = new LinkedHashSet<>();

    private final List<JobState> blocked = new ArrayList<>();
    private long turn;
    private boolean queuesClosed;
    private boolean saturated;

    /** Where the last brief stage ran. */
    private @Nullable ExecutorData warm;

    Placement(Membership members, JobQueue queue, Attempts attempts, Recalls recalls) {
        this.members = members;
        this.queue = queue;
        this.attempts = attempts;
        this.recalls = recalls;
    }

    void reported(ExecutorData executor) {
        hungry.add(executor);
    }

    void departed(ExecutorData executor) {
        hungry.remove(executor);
    }

    /** The stage's last needed attempt has succeeded. */
    void finished(StageState stage) {
        precedents.record(stage.spec, stage.meanNanos);
    }

    /** Places all that can be placed now. */
    void place() {
        turn++;
        queuesClosed = false;
        saturated = false;
        while (!saturated) {
            JobState job = queue.poll();
            if (job == null) {
                break;
            }
            if (placeSome(job)) {
                queue.shareChanged(job);
            } else {
                blocked.add(job);
            }
        }
        for (JobState job : blocked) {
            queue.shareChanged(job);
        }
        blocked.clear();
        if (!members.backlogged().isEmpty()) {
            recalls.forIdleSlots(stage -> withRoom(stage, candidate -> true) != null);
        }
    }

    private boolean placeSome(JobState job) {
        for (Iterator<StageState> ready = job.ready.iterator(); ready.hasNext() && !saturated; ) {
            StageState stage = ready.next();
            if (!stage.isReady() || stage.owner() != job) {
                ready.remove();
            } else if (stage.isGang() ? placeGang(job, stage) : placeRetry(job, stage) || placePending(job, stage)) {
                if (!stage.isReady()) {
                    ready.remove();
                }
                return true;
            }
        }
        return false;
    }

    private boolean placePending(JobState job, StageState stage) {
        if (stage.nextPending() < 0) {
            return false;
        }
        if (!stage.guessed) {
            stage.guessed = true;
            stage.guessedNanos = precedents.guess(stage.spec);
        }
        if (placeWhole(job, stage)) {
            return true;
        }
        ExecutorData executor = withRoom(stage, candidate -> true);
        if (executor != null) {
            int partition = Locality.nextFor(stage, executor);
            ExecutorData holder = Locality.preferred(stage, partition);
            attempts.launch(job, stage, partition, holder != null && hasRoom(holder, stage) ? holder : executor);
            return true;
        }
        if (stage.isQueueable() && !queuesClosed && placeInQueue(job, stage)) {
            return true;
        }
        if (stage.isQueueable() && stage.spec.needs().labels().isEmpty() && isAcceptedAnywhere(stage)) {
            // Later jobs may not fill the queues, or no slot would ever come free for this one.
            queuesClosed = true;
            saturated = members.free().isEmpty();
        } else {
            reserveOne(stage, candidate -> true);
        }
        return false;
    }

    /**
     * A stage that is too brief to be worth spreading goes to one executor. Such stages, one after another, stay on the
     * same one, whose code and caches are warm and which holds their inputs.
     */
    private boolean placeWhole(JobState job, StageState stage) {
        if (stage.attempts > 0 || stage.hasPreferences || !stage.isQueueable()) {
            return false;
        }
        ExecutorData executor = warm != null && mayJoin(warm, stage) ? warm : withRoom(stage, candidate -> true);
        int count = stage.neededCount;
        if (executor == null || (count > 1 && (queuesClosed || !Recalls.isBrief(stage, count - 1, executor)))) {
            return false;
        }
        int first = stage.nextPending();
        attempts.launch(job, stage, first, count == 1 ? 1 : Locality.runLength(stage, first, count), false, executor);
        warm = executor;
        return true;
    }

    /** Tiny jobs that come together share one executor's messages, and leave the others asleep. */
    private boolean mayJoin(ExecutorData executor, StageState stage) {
        return !executor.isolated
                && accepts(executor, stage)
                && (executor.attempts.isEmpty()
                        || (executor.isAboutToIdle() && !queuesClosed && Recalls.isBrief(stage, 1, executor)));
    }

    private boolean placeInQueue(JobState job, StageState stage) {
        long meanNanos = stage.expectedNanos();
        if (meanNanos == 0 || meanNanos > 10 * QUEUE_NANOS) {
            return false;
        }
        int perSlot = (int) Math.max(1, Math.min(MAX_QUEUED_PER_SLOT, QUEUE_NANOS / meanNanos));

        for (Iterator<ExecutorData> candidates = hungry.iterator(); candidates.hasNext(); ) {
            ExecutorData executor = candidates.next();
            candidates.remove();
            int allowance = perSlot * executor.info.cores();
            int room = allowance + executor.freeCores();
            if (2 * room >= allowance
                    && !executor.isolated
                    && !members.recalling().contains(executor)
                    && accepts(executor, stage)) {
                int first = Locality.nextFor(stage, executor);
                int share = evenShare(stage, executor);
                int count = Locality.runLength(stage, first, Math.min(room, share));
                attempts.launch(job, stage, first, count, count == share && count < room, executor);
                hungry.add(executor);
                return true;
            }
        }
        return false;
    }

    /** What brings the executor up to its share of the stage, or else its share of what others have not taken. */
    private int evenShare(StageState stage, ExecutorData executor) {
        int executors = members.all().size();
        int lacking = (stage.neededCount - 1) / executors + 1 - executor.attempts.size();
        return Math.max(1, Math.max(lacking, (stage.neededCount - stage.attempts) / executors));
    }

    private boolean placeRetry(JobState job, StageState stage) {
        if (stage.retries.isEmpty()) {
            return false;
        }
        for (int partition :
                stage.retries.stream().limit(RETRIES_TRIED_PER_TURN).toList()) {
            Attempt original = stage.live[partition];
            Trouble trouble = stage.troubles.get(partition);
            Predicate<ExecutorData> wanted = original != null
                    ? candidate -> candidate != original.executor
                    : untried(stage, requireNonNull(trouble));
            boolean alone = trouble != null && trouble.suspect;
            ExecutorData executor = withRoom(stage, alone ? wanted.and(idle -> idle.attempts.isEmpty()) : wanted);
            if (executor != null) {
                executor.isolated = alone;
                attempts.launch(job, stage, partition, executor);
                return true;
            }
            if (original == null) {
                reserveOne(stage, wanted);
            }
        }
        return false;
    }

    /** The executors where the partition has not failed, or all of them if there is no such. */
    private Predicate<ExecutorData> untried(StageState stage, Trouble trouble) {
        Predicate<ExecutorData> untried = executor -> !trouble.failedOn(executor);
        boolean any = members.all().stream().anyMatch(untried.and(executor -> isEligible(executor, stage)));
        return any ? untried : executor -> true;
    }

    private boolean placeGang(JobState job, StageState gang) {
        if (gang.attempts > 0 || gang.pending.cardinality() < gang.partitions()) {
            return false;
        }
        Needs needs = gang.spec.needs();
        List<ExecutorData> hosts = members.all().stream()
                .filter(executor -> accepts(executor, gang))
                .toList();
        boolean alone = gang.troubles.values().stream().anyMatch(trouble -> trouble.suspect);
        List<ExecutorData> usable =
                hosts.stream().filter(host -> !alone || host.attempts.isEmpty()).toList();
        if (usable.stream().mapToLong(host -> host.room(needs)).sum() < gang.partitions()) {
            if (hosts.stream().mapToLong(host -> host.capacity(needs)).sum() >= gang.partitions()) {
                hosts.forEach(host -> host.reservedInTurn = turn);
            }
            return false;
        }
        int partition = 0;
        for (ExecutorData host : usable) {
            while (partition < gang.partitions() && host.room(needs) > 0) {
                attempts.launch(job, gang, partition++, host);
            }
            if (alone && !host.attempts.isEmpty()) {
                host.isolated = true;
                members.loadChanged(host);
            }
        }
        return true;
    }

    private @Nullable ExecutorData withRoom(StageState stage, Predicate<ExecutorData> wanted) {
        if (stage.spec.needs().cores() == 0) {
            return leastBusy(wanted.and(executor -> hasRoom(executor, stage)));
        }
        for (ExecutorData executor : members.free()) {
            if (hasRoom(executor, stage) && wanted.test(executor)) {
                return executor;
            }
        }
        return null;
    }

    /** Keeps later work off one executor for this turn, so that in the end it has room for the stage. */
    private void reserveOne(StageState stage, Predicate<ExecutorData> wanted) {
        Predicate<ExecutorData> suitable =
                wanted.and(executor -> isEligible(executor, stage) && executor.hasFreeResources(stage.spec.needs()));
        if (stage.awaited == null || !suitable.test(stage.awaited)) {
            stage.awaited = leastBusy(suitable);
        }
        if (stage.awaited != null) {
            stage.awaited.reservedInTurn = turn;
        }
    }

    private @Nullable ExecutorData leastBusy(Predicate<ExecutorData> wanted) {
        return members.all().stream()
                .filter(wanted)
                .min(Comparator.comparingInt(executor -> executor.attempts.size()))
                .orElse(null);
    }

    private boolean hasRoom(ExecutorData executor, StageState stage) {
        return accepts(executor, stage) && executor.room(stage.spec.needs()) > 0;
    }

    private boolean accepts(ExecutorData executor, StageState stage) {
        return executor.reservedInTurn != turn && isEligible(executor, stage);
    }

    private boolean isAcceptedAnywhere(StageState stage) {
        for (ExecutorData executor : members.all()) {
            if (isEligible(executor, stage)) {
                return true;
            }
        }
        return false;
    }

    /** An excluded executor is the last resort. */
    private boolean isEligible(ExecutorData executor, StageState stage) {
        if (executor.departed || executor.draining || !executor.suits(stage.spec)) {
            return false;
        }
        return !executor.excluded
                || members.all().stream()
                        .noneMatch(other -> !other.excluded && !other.draining && other.suits(stage.spec));
    }
}
