package io.dispatchery.core.scheduler;

import io.dispatchery.api.backend.ExitCause;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** What the passing of time sets off: silence, ignored kills, idleness, deadlines, hopeless waits and slow attempts. */
final class Watchdog {
    private static final long MIN_SPECULATION_NANOS = TimeUnit.MILLISECONDS.toNanos(200);
    private static final int SLOWNESS_FACTOR = 3;

    private final Membership members;
    private final Fleet fleet;
    private final Departures departures;
    private final Attempts attempts;
    private final Jobs jobs;
    private final JobQueue queue;
    private final Explainer explainer;
    private final Events events;
    private final Clock clock;
    private final long executorTimeout;
    private final long killGrace;
    private final long idleTimeout;
    private final long drainTimeout;
    private final long placementTimeout;

    Watchdog(
            Membership members,
            Fleet fleet,
            Departures departures,
            Attempts attempts,
            Jobs jobs,
            JobQueue queue,
            Explainer explainer,
            Events events,
            Clock clock,
            Setup setup) {
        this.members = members;
        this.fleet = fleet;
        this.departures = departures;
        this.attempts = attempts;
        this.jobs = jobs;
        this.queue = queue;
        this.explainer = explainer;
        this.events = events;
        this.clock = clock;
        this.executorTimeout = setup.nanos(SchedulerSettings.EXECUTOR_TIMEOUT);
        this.killGrace = setup.nanos(SchedulerSettings.KILL_GRACE);
        this.idleTimeout = setup.nanos(SchedulerSettings.IDLE_TIMEOUT);
        this.drainTimeout = setup.nanos(SchedulerSettings.DRAIN_TIMEOUT);
        this.placementTimeout = setup.nanos(SchedulerSettings.PLACEMENT_TIMEOUT);
    }

    void tick() {
        for (ExecutorData executor : new ArrayList<>(members.all())) {
            watch(executor);
        }
        List<Attempt> stuck = attempts.ignoringKillsSince(clock.now() - killGrace);
        for (Attempt attempt : stuck) {
            if (!attempt.executor.embedded && !attempt.executor.departed) {
                String reason = attempt + " ignored its kill for " + Clock.describe(killGrace);
                departures.remove(attempt.executor, ExitCause.preempted(reason));
            }
        }
        explainer.stuck(stuck);
        for (JobState job : new ArrayList<>(jobs.all())) {
            watch(job);
        }
        departures.tick();
        fleet.tick(this::waitingTasks);
    }

    private void watch(ExecutorData executor) {
        long now = clock.now();
        long bytes = executor.link.bytesReceived();
        if (bytes != executor.bytesHeard) {
            executor.bytesHeard = bytes;
            executor.lastHeard = now;
        }
        executor.excluded &= now < executor.excludedUntil;
        if (now - executor.lastHeard > executorTimeout && !executor.embedded) {
            String reason =
                    "it was silent for " + Clock.describe(executorTimeout) + " (see the setting executor.timeout)";
            departures.remove(executor, new ExitCause(reason, executor.draining));
        } else if (executor.attempts.isEmpty()
                && now - executor.idleSince > idleTimeout
                && waitingTasks() == 0
                && fleet.release(executor.id())) {
            departures.drain(executor, "it was idle for " + Clock.describe(idleTimeout), drainTimeout);
        }
    }

    private void watch(JobState job) {
        Duration deadline = job.spec.deadline();
        if (deadline != null && Duration.ofNanos(clock.real() - job.submittedAt).compareTo(deadline) > 0) {
            String limit = Clock.describe(deadline.toNanos());
            jobs.fail(job, "it did not end within its deadline of " + limit + "; " + explainer.explain(job), null);
            return;
        }
        String obstacle = fleet.mayGrow() ? null : explainer.obstacle(job);
        if (obstacle == null) {
            job.placeableAt = clock.now();
        } else if (clock.now() - job.placeableAt > placementTimeout) {
            String waited = Clock.describe(placementTimeout);
            jobs.fail(job, obstacle + "; gave up after " + waited + " (see the setting placement.timeout)", null);
            return;
        }
        events.jobWaiting(job, explainer);
        if (job.spec.speculation()) {
            job.stages.forEach(this::speculate);
        }
    }

    /** Once all of a stage's tasks are out and one has ended, those that take far longer get a twin. */
    private void speculate(StageState stage) {
        if (stage.meanNanos == 0 || stage.isGang() || !stage.pending.isEmpty()) {
            return;
        }
        long patience = Math.max(MIN_SPECULATION_NANOS, SLOWNESS_FACTOR * stage.meanNanos);
        stage.needed.stream().forEach(partition -> {
            Attempt attempt = stage.live[partition];
            if (attempt != null && attempt.twin == null && clock.now() - attempt.launch.time() > patience) {
                stage.retries.add(partition);
            }
        });
        queue.offer(stage);
    }

    private long waitingTasks() {
        return jobs.all().stream()
                .flatMap(job -> job.ready.stream())
                .filter(StageState::isReady)
                .mapToLong(stage -> (long) stage.pending.cardinality() + stage.retries.size())
                .sum();
    }
}
