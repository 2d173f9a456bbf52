package io.dispatchery.core.scheduler.environment;

import io.dispatchery.api.policy.SchedulingPolicy;
import io.dispatchery.api.settings.Setting;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.core.settings.SchedulerSettings;
import java.time.Duration;
import java.util.Map;

/**
 * What a scheduler is built with.
 *
 * @param kinds the version of each task kind that the driver has
 * @param startsExecutors whether the backend starts executors when it is asked to
 * @param sharedStore whether blocks outlive their executor
 * @param listening whether anyone hears events
 */
public record Setup(
        Settings settings,
        SchedulingPolicy policy,
        Map<String, Integer> kinds,
        boolean startsExecutors,
        boolean sharedStore,
        boolean listening,
        long heapBytes) {

    public long nanos(Setting<Duration> setting) {
        return settings.get(setting).toNanos();
    }

    /** Results are held twice while they arrive, and grow when they are decoded. */
    public long resultLimit() {
        return Math.min(settings.get(SchedulerSettings.MAX_RESULT), heapBytes / 8);
    }
}
