package io.dispatchery.core.settings;

import io.dispatchery.api.settings.Setting;
import io.dispatchery.api.settings.Settings;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** The scheduler's budgets and timeouts. */
public final class SchedulerSettings {
    public static final Setting<Integer> TASK_FAILURES =
            Setting.integer("task.failures", 4, 1, 1_000, "How many failures of one task fail its job.");
    public static final Setting<Integer> RECOMPUTATIONS = Setting.integer(
            "task.recomputations", 4, 0, 1_000, "How often one output may be computed again after it was lost.");
    public static final Setting<Integer> PREEMPTIONS = Setting.integer(
            "task.preemptions",
            25,
            1,
            1_000_000,
            "How often one task may have its attempt or its output taken away with an executor before its job fails.");

    public static final Setting<Duration> ISOLATION = Setting.duration(
            "task.isolation",
            "5s",
            "How long a task that was on two executors that died may wait for an executor of its own, and then keep it. It grows with further deaths.");
    public static final Setting<Duration> KILL_GRACE = Setting.duration(
            "task.kill.grace", "10s", "How long a task may ignore its kill before its executor is replaced.");
    public static final Setting<Duration> HEARTBEAT =
            Setting.duration("heartbeat.interval", "1s", "How often an executor reports.");
    public static final Setting<Duration> EXECUTOR_TIMEOUT =
            Setting.duration("executor.timeout", "20s", "How long an executor may be silent before it is lost.");
    public static final Setting<Duration> START_TIMEOUT = Setting.duration(
            "executor.start.timeout", "2m", "How long an executor that has started may take to register.");
    public static final Setting<Integer> START_FAILURES = Setting.integer(
            "executor.start.failures",
            4,
            1,
            1_000,
            "How many executors in a row may fail to start. After that, the jobs that wait for them fail.");
    public static final Setting<Duration> REFUSAL_TIMEOUT = Setting.duration(
            "executor.refusal.timeout",
            "2m",
            "How long the driver pauses in all between requests that the host refuses, as at a quota. After that, the jobs that wait for an executor fail.");
    public static final Setting<Duration> BACKLOG_TIMEOUT = Setting.duration(
            "executor.backlog.timeout", "1s", "How long tasks wait for a slot before more executors are asked for.");
    public static final Setting<Duration> IDLE_TIMEOUT = Setting.duration(
            "executor.idle.timeout", "1m", "How long an executor above the minimum is idle before it is released.");
    public static final Setting<Duration> DRAIN_TIMEOUT = Setting.duration(
            "executor.drain.timeout",
            "25s",
            "How long an executor that is released, or gets SIGTERM, has to finish its tasks and hand over its blocks.");
    public static final Setting<Duration> PLACEMENT_TIMEOUT = Setting.duration(
            "placement.timeout", "1m", "How long a job waits when no executor can run it and none is on its way.");
    public static final Setting<Long> MAX_RESULT = Setting.size(
            "result.max",
            "1g",
            "The most bytes of results and accumulator updates from one stage. An eighth of the driver's heap is a limit too.");

    public static final List<Setting<?>> ALL = List.of(
            TASK_FAILURES,
            RECOMPUTATIONS,
            PREEMPTIONS,
            ISOLATION,
            KILL_GRACE,
            HEARTBEAT,
            EXECUTOR_TIMEOUT,
            START_TIMEOUT,
            START_FAILURES,
            REFUSAL_TIMEOUT,
            BACKLOG_TIMEOUT,
            IDLE_TIMEOUT,
            DRAIN_TIMEOUT,
            PLACEMENT_TIMEOUT,
            MAX_RESULT);

    private SchedulerSettings() {}

    /** How often the state machines look at the time. */
    public static long tickNanos(Settings settings) {
        return Math.min(settings.get(HEARTBEAT).toNanos(), TimeUnit.MILLISECONDS.toNanos(100));
    }
}
