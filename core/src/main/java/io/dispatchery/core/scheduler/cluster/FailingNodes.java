package io.dispatchery.core.scheduler.cluster;

import io.dispatchery.core.scheduler.environment.Clock;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** The nodes on which an executor has lately ended before it registered, and none has registered since. */
final class FailingNodes {
    private static final long AVOIDED_NANOS = TimeUnit.MINUTES.toNanos(10);
    private static final int MOST = 100;

    private final Clock clock;

    /** When each last failed, the earliest first. */
    private final Map<String, Long> failedAt = new LinkedHashMap<>();

    FailingNodes(Clock clock) {
        this.clock = clock;
    }

    /** Returns whether that is news. */
    boolean add(String node) {
        boolean known = failedAt.remove(node) != null;
        failedAt.put(node, clock.now());
        if (failedAt.size() > MOST) {
            failedAt.remove(failedAt.keySet().iterator().next());
        }
        return !known;
    }

    void remove(String node) {
        failedAt.remove(node);
    }

    List<String> all() {
        if (failedAt.isEmpty()) {
            return List.of();
        }
        failedAt.values().removeIf(time -> clock.now() - time > AVOIDED_NANOS);
        return List.copyOf(failedAt.keySet());
    }
}
