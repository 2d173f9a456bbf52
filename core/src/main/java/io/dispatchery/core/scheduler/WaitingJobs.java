package io.dispatchery.core.scheduler;

import io.dispatchery.api.event.Event.JobWaiting;
import io.dispatchery.core.scheduler.environment.Clock;
import io.dispatchery.core.scheduler.environment.JobFailure;
import io.dispatchery.core.scheduler.environment.Setup;
import io.dispatchery.core.scheduler.job.Job;
import io.dispatchery.core.scheduler.job.JobTable;
import io.dispatchery.core.scheduler.outbox.Events;
import io.dispatchery.core.scheduler.placement.Placement;
import io.dispatchery.core.scheduler.plan.Jobs;
import io.dispatchery.core.scheduler.plan.Lineage;
import io.dispatchery.core.scheduler.plan.StageWork;
import io.dispatchery.core.settings.SchedulerSettings;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Looks after the jobs that wait: tells listeners why, and fails those that no executor could run. */
final class WaitingJobs {
    /** How many stages one tick may look at to explain jobs. With more waiting, each job's turn comes later. */
    private static final int STAGES_PER_TICK = 256;

    /** How often hopeless jobs are looked for within the time that they may wait. */
    private static final int SEARCHES_PER_TIMEOUT = 16;

    private final JobTable table;
    private final Jobs jobs;
    private final Lineage lineage;
    private final Placement placement;

    private final Explainer explainer;
    private final Events events;
    private final Clock clock;
    private final long placementTimeout;
    private long lastSearchAt;

    WaitingJobs(
            JobTable table,
            Jobs jobs,
            Lineage lineage,
            Placement placement,
            Explainer explainer,
            Events events,
            Clock clock,
            Setup setup) {
        this.table = table;
        this.jobs = jobs;
        this.lineage = lineage;
        this.placement = placement;

        this.explainer = explainer;
        this.events = events;
        this.clock = clock;
        this.placementTimeout = setup.nanos(SchedulerSettings.PLACEMENT_TIMEOUT);
    }

    void tick() {
        long elapsed = clock.now() - lastSearchAt;
        if (elapsed >= placementTimeout / SEARCHES_PER_TIMEOUT && !table.all().isEmpty()) {
            lastSearchAt = clock.now();
            failHopeless(elapsed);
        }
        if (events.isListening()) {
            explainSome();
        }
    }

    private void failHopeless(long elapsed) {
        long before = clock.now() - placementTimeout;
        // The obstacles are found first, since a stage that passes from a failed job to another is in no queue for a
        // while.
        Map<StageWork, String> obstacles = new LinkedHashMap<>();
        for (StageWork work : placement.hopelessFor(placementTimeout, elapsed, stage -> !explainer.fits(stage))) {
            obstacles.computeIfAbsent(work, explainer::obstacle);
        }
        obstacles.forEach((work, obstacle) -> {
            if (work.isActive()) {
                String reason = obstacle + "; gave up after " + Clock.describe(placementTimeout)
                        + " (see the setting placement.timeout)";
                jobs.failThoseThatWant(
                        work, 0, work.stage().partitions(), job -> job.submittedAt() < before, JobFailure.of(reason));
            }
        });
    }

    /** Usual executors do not start, so the jobs that cannot run without a new one fail at once. */
    void failForOutage(String reason) {
        for (StageWork work : placement.waitingForUsualExecutors()) {
            if (work.isActive() && !explainer.fits(work.stage())) {
                jobs.failThoseThatWant(work, 0, work.stage().partitions(), job -> true, JobFailure.of(reason));
            }
        }
    }

    private void explainSome() {
        int stages = 0;
        for (int left = table.all().size(); left > 0 && stages < STAGES_PER_TICK; left--) {
            Job job = table.nextInRotation();
            Collection<StageWork> waiting = job.attempts() == 0 ? lineage.stagesOf(job) : List.of();
            String reason = waiting.isEmpty() ? "" : explainer.explain(job, waiting);
            if (job.waitsFor(reason) && !reason.isEmpty()) {
                events.add(new JobWaiting(events.time(), job.id(), reason));
            }
            stages += Math.max(1, waiting.size());
        }
    }
}
