package io.dispatchery.api.job;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A job: its last stage, which leads to all the others, and how to run it.
 *
 * @param partitions how many partitions of the last stage to run, from the first
 * @param weight its share under fair scheduling, against the weights of other jobs
 * @param speculation whether a slow attempt gets a twin on another executor
 * @param deadline how long it may take from its submission, if there is a limit
 * @param classLoader where its classes come from; if null, {@link Driver#jobClassLoader} of the thread that submits it
 * @param retries how often and for how long its tasks are tried
 */
public record JobSpec(
        Stage last,
        int partitions,
        String name,
        double weight,
        boolean speculation,
        @Nullable Duration deadline,
        @Nullable ClassLoader classLoader,
        RetryOptions retries) {

    public JobSpec {
        if (partitions < 0 || partitions > last.partitions()) {
            throw new IllegalArgumentException(last + " has " + last.partitions() + " partitions, not " + partitions);
        }
        if (!(weight > 0) || Double.isInfinite(weight)) {
            throw new IllegalArgumentException("a job's weight must be above zero, not " + weight);
        }
    }

    /** A job with the classes of its caller. */
    public JobSpec(
            Stage last, int partitions, String name, double weight, boolean speculation, @Nullable Duration deadline) {
        this(last, partitions, name, weight, speculation, deadline, null, RetryOptions.DEFAULTS);
    }

    public static JobSpec of(Stage last) {
        return new JobSpec(last, last.partitions(), last.name(), 1, false, null);
    }

    public JobSpec firstPartitions(int count) {
        return new JobSpec(last, count, name, weight, speculation, deadline, classLoader, retries);
    }

    public JobSpec named(String newName) {
        return new JobSpec(last, partitions, newName, weight, speculation, deadline, classLoader, retries);
    }

    public JobSpec withWeight(double newWeight) {
        return new JobSpec(last, partitions, name, newWeight, speculation, deadline, classLoader, retries);
    }

    public JobSpec withSpeculation() {
        return new JobSpec(last, partitions, name, weight, true, deadline, classLoader, retries);
    }

    public JobSpec withDeadline(Duration limit) {
        return new JobSpec(last, partitions, name, weight, speculation, limit, classLoader, retries);
    }

    /** Its tasks get this loader's classes. Encode its payloads with {@link Driver#serializer(ClassLoader)}. */
    public JobSpec withClassLoader(ClassLoader loader) {
        return new JobSpec(last, partitions, name, weight, speculation, deadline, loader, retries);
    }

    public JobSpec withRetries(RetryOptions options) {
        return new JobSpec(last, partitions, name, weight, speculation, deadline, classLoader, options);
    }
}
