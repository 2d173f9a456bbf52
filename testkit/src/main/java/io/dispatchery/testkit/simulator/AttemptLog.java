package io.dispatchery.testkit.simulator;

import static io.dispatchery.testkit.simulator.Referee.check;
import static java.util.Objects.requireNonNull;

import io.dispatchery.api.event.AttemptInfo;
import io.dispatchery.api.event.AttemptStatus;
import io.dispatchery.api.event.Event.AttemptEnded;
import io.dispatchery.api.job.JobSpec;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongFunction;

/** Follows each attempt from its launch to its end, holds it to its job's options, and records what it suffered. */
final class AttemptLog {
    private final World world;
    private final Errors errors;
    private final LongFunction<Submission> jobs;
    private final Collection<Submission> current;
    private final Map<Long, Program> programOfStage = new HashMap<>();
    private final Map<String, Map<Long, AttemptInfo>> held = new HashMap<>();

    /** For each executor that was lost with attempts, whether those were just one, or of one gang. */
    private final Map<String, Boolean> lostAlone = new HashMap<>();

    private final Map<Long, Throw> thrown = new HashMap<>();
    private final Map<Task, BackOff> backOffs = new HashMap<>();
    private final Set<Long> halting = new HashSet<>();
    private final Set<Long> killed = new HashSet<>();

    /** The peer is the executor whose death made a member of a gang throw, or else empty. */
    private record Throw(long nanos, String lostPeer) {}

    private record BackOff(long jobId, long until) {}

    AttemptLog(World world, Errors errors, LongFunction<Submission> jobs, Collection<Submission> current) {
        this.world = world;
        this.errors = errors;
        this.jobs = jobs;
        this.current = current;
    }

    void stageStarted(long stageId, Program program) {
        programOfStage.put(stageId, program);
    }

    Program programOf(long stageId) {
        return requireNonNull(programOfStage.get(stageId), "an attempt came before its stage");
    }

    /** How many executors were lost while they held attempts. */
    int losses() {
        return lostAlone.size();
    }

    void threw(long attemptId, String lostPeer) {
        thrown.put(attemptId, new Throw(world.now(), lostPeer));
    }

    void halted(long attemptId) {
        halting.add(attemptId);
    }

    void killed(long attemptId) {
        killed.add(attemptId);
    }

    /** The executor reports that the attempt, which has run for this long, is past its time limit. */
    void overdue(String executorId, long attemptId, long runNanos, int turn) {
        AttemptInfo attempt = heldBy(executorId).get(attemptId);
        if (attempt != null) {
            Duration limit = specOf(attempt).retries().attemptTimeout();
            check(limit != null && runNanos > limit.toNanos(), "an attempt was found overdue before its time");
            errors.recordOf(taskOf(attempt)).failed(turn, null);
        }
    }

    void launched(AttemptInfo attempt) {
        check(heldBy(attempt.executorId()).put(attempt.id(), attempt) == null, "an attempt was launched twice");
        BackOff backOff = backOffs.remove(taskOf(attempt));
        check(
                backOff == null || backOff.jobId != attempt.jobId() || world.now() >= backOff.until,
                "a task ran again before its back-off was over");
    }

    void ended(AttemptEnded end, int turn) {
        AttemptInfo attempt = end.attempt();
        if (end.status() == AttemptStatus.EXECUTOR_LOST) {
            lost(attempt, turn);
        } else if (end.status() == AttemptStatus.FAILED && !end.reason().contains(Errors.BROKEN_SEAL)) {
            failed(attempt, turn);
        } else if (end.status() == AttemptStatus.SUCCEEDED) {
            errors.recordOf(taskOf(attempt)).succeeded();
        }
        check(attempt.equals(heldBy(attempt.executorId()).remove(attempt.id())), "an attempt ended twice");
    }

    private void failed(AttemptInfo attempt, int turn) {
        Throw cause = requireNonNull(thrown.remove(attempt.id()), "an attempt failed that did not throw");
        errors.recordOf(taskOf(attempt)).failed(turn, cause.lostPeer.isEmpty() ? null : errors.fateOf(cause.lostPeer));
        // A twin needs no back-off, and a task that the job can do without for a while forgets its own.
        JobSpec job = specOf(attempt);
        if (job.last() == programOf(attempt.stageId()).stage()
                && attempt.partition() < job.partitions()
                && !job.speculation()
                && !mayBeTakenOver(job)
                && cause.lostPeer.isEmpty()
                && !job.last().needs().gang()) {
            backOffs.put(
                    taskOf(attempt),
                    new BackOff(
                            attempt.jobId(),
                            cause.nanos + job.retries().backoff().toNanos()));
        }
    }

    /** A job of a higher priority runs the stages that it needs under its own options. */
    private boolean mayBeTakenOver(JobSpec job) {
        return current.stream()
                .anyMatch(other -> other.spec().priority() > job.priority()
                        && other.lineage().contains(job.last()));
    }

    private void lost(AttemptInfo attempt, int turn) {
        boolean alone = lostAlone.computeIfAbsent(attempt.executorId(), id -> isAlone(attempt));
        Fate executor = errors.fateOf(attempt.executorId());
        TaskRecord record = errors.recordOf(taskOf(attempt));
        List<TaskRecord.Loss> earlier = record.losses();
        boolean haltedBefore = earlier.stream()
                .anyMatch(loss -> loss.jobId() == attempt.jobId()
                        && !loss.killed()
                        && loss.executor().has(Fate.Harm.HALTED));
        // A suspect that dies in company may have outlived its isolation, and then it does not answer for the death.
        if (halting.remove(attempt.id())
                && !killed.contains(attempt.id())
                && haltedBefore
                && (alone || earlier.size() == 1)) {
            executor.answeredForBySuspect();
        }
        executor.left(turn);
        executor.lostTasks().add(taskOf(attempt));
        record.lost(new TaskRecord.Loss(turn, attempt.jobId(), executor, alone, killed.contains(attempt.id())));
    }

    private boolean isAlone(AttemptInfo attempt) {
        boolean gang = programOf(attempt.stageId()).stage().needs().gang();
        return heldBy(attempt.executorId()).values().stream()
                .allMatch(other -> gang ? other.stageId() == attempt.stageId() : other.equals(attempt));
    }

    private Map<Long, AttemptInfo> heldBy(String executorId) {
        return held.computeIfAbsent(executorId, absent -> new HashMap<>());
    }

    private JobSpec specOf(AttemptInfo attempt) {
        return jobs.apply(attempt.jobId()).spec();
    }

    private Task taskOf(AttemptInfo attempt) {
        return new Task(programOf(attempt.stageId()).number(), attempt.partition());
    }
}
