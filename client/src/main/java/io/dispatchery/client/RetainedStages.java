package io.dispatchery.client;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.job.Driver;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Lease;
import io.dispatchery.api.job.Stage;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The leases of a job that runs in rounds. Under them, no round repeats a partition or a shuffle of those before it. */
final class RetainedStages {
    private final List<Lease> leases = new ArrayList<>();

    /** Keeps every stage that a later round may read: the inputs of each stage that a round runs only a part of. */
    void retain(Driver driver, JobSpec job) {
        ClassLoader loader = requireNonNull(job.classLoader());
        Set<Stage> retained = new HashSet<>(Set.of(job.last()));
        Set<Stage> partial = new HashSet<>();
        leases.add(driver.retain(job.last(), loader));
        Deque<Stage> left = new ArrayDeque<>();
        for (Stage stage = job.last(); stage != null; stage = left.poll()) {
            for (Stage.Input input : stage.inputs()) {
                if (retained.add(input.stage())) {
                    leases.add(driver.retain(input.stage(), loader));
                }
                if (input.oneToOne() && partial.add(input.stage())) {
                    left.add(input.stage());
                }
            }
        }
    }

    void release() {
        leases.forEach(Lease::close);
    }
}
