package io.dispatchery.testkit.simulator;

import io.dispatchery.api.settings.Settings;
import io.dispatchery.api.settings.StandardSettings;
import io.dispatchery.core.settings.ExecutorSettings;
import io.dispatchery.core.settings.SchedulerSettings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The cluster and the settings that a seed picks.
 *
 * @param taskFailureRate how likely an attempt is to throw, while faults last
 * @param listening whether the scheduler makes events
 * @param judged whether events and invariants are checked
 */
record Scenario(
        Settings settings,
        int leastCores,
        int mostCores,
        boolean sharedStore,
        boolean fair,
        long latency,
        double taskFailureRate,
        long faultyNanos,
        Lifespan lifespan,
        boolean listening,
        boolean judged) {

    static Scenario pick(World world) {
        int executors = world.between(1, 5);
        boolean elastic = world.chance(0.25);
        Map<String, String> chosen = new HashMap<>();
        chosen.put(
                StandardSettings.EXECUTORS.key(), Integer.toString(elastic ? world.between(0, executors) : executors));
        chosen.put(StandardSettings.MAX_EXECUTORS.key(), Integer.toString(executors));
        chosen.put(SchedulerSettings.TASK_FAILURES.key(), Integer.toString(world.between(1, 6)));
        // Large budgets let recovery go on for long enough to reach its rarer states. Each loss may cost an isolation.
        int generosity = world.chance(0.2) ? 5 : 1;
        chosen.put(SchedulerSettings.RECOMPUTATIONS.key(), Integer.toString(generosity * world.between(1, 8)));
        chosen.put(SchedulerSettings.PREEMPTIONS.key(), Integer.toString(generosity * world.between(2, 10)));
        chosen.put(SchedulerSettings.ISOLATION.key(), world.between(50, 400) / generosity + "ms");
        chosen.put(SchedulerSettings.START_FAILURES.key(), "12");
        chosen.put(SchedulerSettings.HEARTBEAT.key(), world.between(100, 500) + "ms");
        chosen.put(SchedulerSettings.EXECUTOR_TIMEOUT.key(), world.between(1_000, 2_000) + "ms");
        chosen.put(SchedulerSettings.KILL_GRACE.key(), world.between(200, 1_500) + "ms");
        chosen.put(SchedulerSettings.START_TIMEOUT.key(), "2s");
        chosen.put(SchedulerSettings.BACKLOG_TIMEOUT.key(), "200ms");
        chosen.put(SchedulerSettings.IDLE_TIMEOUT.key(), world.between(100, 2_000) + "ms");
        chosen.put(SchedulerSettings.DRAIN_TIMEOUT.key(), "1s");
        chosen.put(SchedulerSettings.PLACEMENT_TIMEOUT.key(), "1s");
        chosen.put(ExecutorSettings.DRIVER_TIMEOUT.key(), "10s");
        return new Scenario(
                Settings.of(chosen),
                1,
                world.between(1, 4),
                world.chance(0.2),
                world.chance(0.5),
                world.duration(20 * World.MICROS, 5 * World.MILLIS),
                world.pick(List.of(0.0, 0.0, 0.01, 0.1)),
                world.duration(50 * World.MILLIS, 3 * World.SECONDS),
                Lifespan.pick(world),
                true,
                true);
    }

    /** Default settings and executors of one core, with no checks that would distort a measurement. */
    static Scenario plain(int executors) {
        return plain(Map.of(StandardSettings.EXECUTORS.key(), Integer.toString(executors)), 1, false);
    }

    static Scenario plain(Map<String, String> settings, int cores, boolean listening) {
        return new Scenario(
                Settings.of(settings),
                cores,
                cores,
                false,
                false,
                200 * World.MICROS,
                0,
                0,
                Lifespan.UNLIMITED,
                listening,
                false);
    }
}
