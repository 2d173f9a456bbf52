package io.dispatchery.core.scheduler.recovery;

import io.dispatchery.core.scheduler.cluster.ExecutorState;
import io.dispatchery.core.scheduler.cluster.Fleet;
import io.dispatchery.core.scheduler.cluster.Membership;
import io.dispatchery.core.scheduler.environment.Clock;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Replaces executors before their host's time limit ends them, so that a peer is there to take their blocks. */
public final class TimeLimits {
    private static final long USUAL_LEAD_NANOS = TimeUnit.MINUTES.toNanos(10);

    /** How long an executor may drain that its host has let run past the limit. */
    private static final long OVERTIME_NANOS = TimeUnit.SECONDS.toNanos(30);

    private final Membership members;
    private final Fleet fleet;
    private final Drains drains;
    private final Clock clock;
    private final Map<String, Limit> limits = new LinkedHashMap<>();

    /** The times are real ones. */
    private record Limit(long since, long end) {}

    public TimeLimits(Membership members, Fleet fleet, Drains drains, Clock clock) {
        this.members = members;
        this.fleet = fleet;
        this.drains = drains;
        this.clock = clock;
    }

    /** The host will end the executor after this time. */
    public void set(String executorId, long nanos) {
        long now = clock.realTime();
        Limit before = limits.get(executorId);
        limits.put(
                executorId,
                new Limit(before == null ? now : before.since, now + Math.min(nanos, Long.MAX_VALUE - now)));
    }

    public void tick() {
        for (Iterator<Map.Entry<String, Limit>> rest = limits.entrySet().iterator(); rest.hasNext(); ) {
            Map.Entry<String, Limit> entry = rest.next();
            ExecutorState executor = members.find(entry.getKey());
            if (executor != null && executor.life() == ExecutorState.Life.SERVING) {
                watch(executor, entry.getValue());
            } else if (!fleet.isPending(entry.getKey())) {
                rest.remove();
            }
        }
    }

    /**
     * The host may have no room for a replacement until an old executor has gone, so some go without one once half of the lead has
     * passed. One with residents stays for as long as it may.
     */
    private void watch(ExecutorState executor, Limit limit) {
        long left = limit.end - clock.realTime();
        long length = limit.end - limit.since;
        long lead = Math.min(length / 2, Math.max(Math.min(length / 3, USUAL_LEAD_NANOS), 2 * fleet.latestWaitNanos()));
        if (left <= lead && fleet.replace(executor.id())) {
            if (executor.slots().residents() == 0 && fleet.canSpareOne(left <= lead / 2)) {
                drains.drain(executor, "it was replaced ahead of its time limit", left > 0 ? left : OVERTIME_NANOS);
            }
        }
    }
}
