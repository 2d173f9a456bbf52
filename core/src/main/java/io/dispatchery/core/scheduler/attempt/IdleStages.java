package io.dispatchery.core.scheduler.attempt;

import io.dispatchery.core.scheduler.graph.StageState;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The stages that executors have been told of, and whose remaining partitions all wait for inputs. A long lineage may have
 * thousands, so only as many stay on the executors as fit a budget.
 */
final class IdleStages {
    private static final long MAX_BYTES = 4 << 20;

    /** What a stage counts for if its payload is shorter. */
    private static final long LEAST_BYTES = 16 << 10;

    private final Map<StageState, Long> sizes = new LinkedHashMap<>();
    private long bytes;

    void add(StageState stage, long payloadBytes) {
        remove(stage);
        long size = Math.max(LEAST_BYTES, payloadBytes);
        sizes.put(stage, size);
        bytes += size;
    }

    void remove(StageState stage) {
        Long size = sizes.isEmpty() ? null : sizes.remove(stage);
        bytes -= size == null ? 0 : size;
    }

    /** Takes out the stage that has been idle for longest, if there are too many. The latest always stays. */
    @Nullable
    StageState pollExcess() {
        if (bytes <= MAX_BYTES || sizes.size() == 1) {
            return null;
        }
        StageState oldest = sizes.keySet().iterator().next();
        remove(oldest);
        return oldest;
    }
}
