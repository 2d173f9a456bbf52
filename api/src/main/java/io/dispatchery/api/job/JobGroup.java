package io.dispatchery.api.job;

import static java.util.Objects.requireNonNull;

/**
 * Jobs that share one part of the cluster, such as a tenant's. Groups with the same name are one group.
 *
 * @param weight its share against the weights of other groups; that of its latest job holds
 */
public record JobGroup(String name, double weight) {
    /** The group of all jobs that name none. */
    public static final JobGroup DEFAULT = new JobGroup("default", 1);

    public JobGroup {
        requireNonNull(name);
        if (!(weight > 0) || Double.isInfinite(weight)) {
            throw new IllegalArgumentException("a group's weight must be above zero, not " + weight);
        }
    }
}
