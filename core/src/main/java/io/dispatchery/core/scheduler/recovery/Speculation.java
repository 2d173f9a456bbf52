package io.dispatchery.core.scheduler.recovery;

import static java.util.Objects.requireNonNull;

import io.dispatchery.core.scheduler.attempt.Attempt;
import io.dispatchery.core.scheduler.attempt.Attempts;
import io.dispatchery.core.scheduler.environment.Clock;
import io.dispatchery.core.scheduler.graph.StageState;
import io.dispatchery.core.scheduler.job.TaskHistory;
import io.dispatchery.core.scheduler.plan.Planner;
import io.dispatchery.core.scheduler.plan.StageWork;
import io.dispatchery.core.scheduler.plan.WorkTable;
import java.util.concurrent.TimeUnit;

/** Offers a twin to each attempt that takes far longer than the others of its stage, once all of those are out. */
public final class Speculation {
    private static final long MIN_NANOS = TimeUnit.MILLISECONDS.toNanos(200);
    private static final int SLOWNESS_FACTOR = 3;

    private final WorkTable works;
    private final Planner planner;
    private final Attempts attempts;
    private final Clock clock;

    public Speculation(WorkTable works, Planner planner, Attempts attempts, Clock clock) {
        this.works = works;
        this.planner = planner;
        this.attempts = attempts;
        this.clock = clock;
    }

    public void tick() {
        for (StageState stage : attempts.stages()) {
            StageWork work = works.find(stage);
            if (work != null && work.isActive() && work.owner().spec().speculation()) {
                speculate(work);
            }
        }
    }

    private void speculate(StageWork work) {
        long mean = work.runTime().meanNanos();
        if (mean == 0 || work.stage().isGang() || work.partitions().ready() > 0) {
            return;
        }
        long patience = Math.max(MIN_NANOS, SLOWNESS_FACTOR * mean);
        for (Attempt attempt : attempts.withoutTwins(work.stage())) {
            TaskHistory history = work.owner().histories(work.stage()).get(attempt.partition());
            if (clock.now() - attempt.launchedAt() > patience
                    && !attempt.launch().isolated()
                    && (history == null || history.mayHaveTwin())) {
                // The first attempt of a range is the one that runs, and those behind it will be given back.
                Attempt slow = requireNonNull(attempts.setApart(attempt.executor(), attempt.id(), 1));
                planner.speculate(work, slow.partition(), slow.executor());
            }
        }
    }
}
