package io.dispatchery.api.job;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What each attempt of a stage needs from its executor.
 *
 * @param cores the slots that it takes; 0 suits an asynchronous task that only waits
 * @param resources how many addresses of each named resource it holds alone
 * @param labels labels that the executor must have
 * @param gang whether all partitions start together or not at all, and are retried together
 */
public record Needs(int cores, Map<String, Integer> resources, Map<String, String> labels, boolean gang) {
    public static final Needs ONE_CORE = new Needs(1, Map.of(), Map.of(), false);

    /** The label that every executor has without listing it. Its value is the executor's id. */
    public static final String EXECUTOR_LABEL = "dispatchery.executor";

    public Needs {
        if (cores < 0 || resources.values().stream().anyMatch(amount -> amount < 1)) {
            throw new IllegalArgumentException("a task cannot need " + cores + " cores and " + resources
                    + "; ask for 0 or more cores, and 1 or more of each resource");
        }
        resources = Collections.unmodifiableMap(new TreeMap<>(resources));
        labels = Collections.unmodifiableMap(new TreeMap<>(labels));
    }

    public Needs withCores(int count) {
        return new Needs(count, resources, labels, gang);
    }

    public Needs withResource(String name, int amount) {
        Map<String, Integer> more = new HashMap<>(resources);
        more.put(name, amount);
        return new Needs(cores, more, labels, gang);
    }

    public Needs withLabel(String name, String value) {
        Map<String, String> more = new HashMap<>(labels);
        more.put(name, value);
        return new Needs(cores, resources, more, gang);
    }

    /**
     * Pins the stage to one executor. It runs there even while that is excluded or draining, and no executor is started for
     * it. If the executor has left, its jobs fail with the reason.
     */
    public Needs onExecutor(String executorId) {
        return withLabel(EXECUTOR_LABEL, executorId);
    }

    /** The executor that the stage is {@linkplain #onExecutor pinned} to, if any. */
    public @Nullable String executorId() {
        return labels.isEmpty() ? null : labels.get(EXECUTOR_LABEL);
    }

    public Needs asGang() {
        return new Needs(cores, resources, labels, true);
    }
}
