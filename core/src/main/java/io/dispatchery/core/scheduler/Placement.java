package io.dispatchery.core.scheduler;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.job.Needs;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Predicate;

/** Makes offers: gives free slots, and then {@link Queues}, to jobs in the policy's order. */
final class Placement {
    /** How many attempts that take no slot one executor may hold. */
    static final int MAX_CORELESS_ATTEMPTS = 10_000;

    private static final int RETRIES_TRIED_PER_TURN = 8;

    private final Membership members;
    private final JobQueue queue;
    private final Attempts attempts;
    private final Room room;
    private final Queues queues;

    private final List<JobState> blocked = new ArrayList<>();
    private boolean saturated;

    Placement(Membership members, JobQueue queue, Attempts attempts, Room room, Queues queues) {
        this.members = members;
        this.queue = queue;
        this.attempts = attempts;
        this.room = room;
        this.queues = queues;
    }

    /** Places all that can be placed now. */
    void place() {
        room.newTurn();
        queues.open();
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
        queues.guess(stage);
        if (queues.placeWhole(job, stage)) {
            return true;
        }
        ExecutorData executor = room.find(stage, candidate -> true);
        if (executor != null) {
            int partition = Locality.nextFor(stage, executor);
            ExecutorData holder = Locality.preferred(stage, partition);
            attempts.launch(job, stage, partition, holder != null && room.isOn(holder, stage) ? holder : executor);
            return true;
        }
        if (stage.isQueueable() && queues.placeBehind(job, stage)) {
            return true;
        }
        if (stage.isQueueable() && stage.spec.needs().labels().isEmpty() && room.isAcceptedAnywhere(stage)) {
            // Later jobs may not fill the queues, or no slot would ever come free for this one.
            queues.close();
            saturated = members.free().isEmpty();
        } else {
            room.reserveOne(stage, candidate -> true);
        }
        return false;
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
            ExecutorData executor = room.find(stage, alone ? wanted.and(idle -> idle.attempts.isEmpty()) : wanted);
            if (executor != null) {
                executor.isolated = alone;
                attempts.launch(job, stage, partition, executor);
                return true;
            }
            if (original == null) {
                room.reserveOne(stage, wanted);
            }
        }
        return false;
    }

    /** The executors where the partition has not failed, or all of them if there is no such. */
    private Predicate<ExecutorData> untried(StageState stage, Trouble trouble) {
        Predicate<ExecutorData> untried = executor -> !trouble.failedOn(executor);
        boolean any = members.all().stream().anyMatch(untried.and(executor -> room.isEligible(executor, stage)));
        return any ? untried : executor -> true;
    }

    private boolean placeGang(JobState job, StageState gang) {
        if (gang.attempts > 0 || gang.pending.cardinality() < gang.partitions()) {
            return false;
        }
        Needs needs = gang.spec.needs();
        List<ExecutorData> hosts = members.all().stream()
                .filter(executor -> room.accepts(executor, gang))
                .toList();
        boolean alone = gang.troubles.values().stream().anyMatch(trouble -> trouble.suspect);
        List<ExecutorData> usable =
                hosts.stream().filter(host -> !alone || host.attempts.isEmpty()).toList();
        if (usable.stream().mapToLong(host -> host.room(needs)).sum() < gang.partitions()) {
            if (hosts.stream().mapToLong(host -> host.capacity(needs)).sum() >= gang.partitions()) {
                hosts.forEach(room::reserve);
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
}
