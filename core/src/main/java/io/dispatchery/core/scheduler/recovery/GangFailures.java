package io.dispatchery.core.scheduler.recovery;

import io.dispatchery.core.scheduler.attempt.Attempt;
import io.dispatchery.core.scheduler.attempt.Attempts;
import io.dispatchery.core.scheduler.environment.JobFailure;
import io.dispatchery.core.scheduler.graph.StageState;
import io.dispatchery.core.scheduler.job.Job;
import io.dispatchery.core.scheduler.plan.Planner;
import io.dispatchery.core.scheduler.plan.StageWork;
import io.dispatchery.core.scheduler.plan.WorkTable;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Holds a gang member's failure until the other members have ended. A member often fails because a peer has lost its
 * executor, and the driver may hear of the failure first.
 */
public final class GangFailures {
    private final WorkTable works;
    private final Planner planner;
    private final Attempts attempts;
    private final Retries retries;
    private final Map<StageState, Pending> pending = new HashMap<>();

    /** A failure is charged only to the job that the gang ran for when it happened. */
    private record Pending(Attempt member, Job owner, JobFailure cause) {}

    public GangFailures(WorkTable works, Planner planner, Attempts attempts, Retries retries) {
        this.works = works;
        this.planner = planner;
        this.attempts = attempts;
        this.retries = retries;
    }

    /** Kills the other members. {@link #memberEnded} must follow. */
    public void failed(Attempt member, JobFailure cause) {
        pending.put(
                member.stage(), new Pending(member, works.get(member.stage()).owner(), cause));
        planner.requeue(member);
    }

    /** A member has ended, or is stuck. If it was the last, the failure is charged and the gang may start again. */
    public void memberEnded(StageState gang) {
        if (!attempts.isSettled(gang)) {
            return;
        }
        Pending failure = pending.remove(gang);
        StageWork work = works.find(gang);
        if (work != null) {
            works.noteChange(work);
            if (failure != null && work.isOwnedBy(failure.owner)) {
                retries.failed(failure.member, failure.cause);
            }
        }
    }

    /** These attempts were lost with their executor. Returns the gangs whose failure that explains, and drops the failures. */
    Set<StageState> excuse(List<Attempt> lost) {
        Set<StageState> excused = new HashSet<>();
        for (Attempt member : lost) {
            if (member.status() == Attempt.Status.KILLED && pending.remove(member.stage()) != null) {
                excused.add(member.stage());
            }
        }
        return excused;
    }
}
