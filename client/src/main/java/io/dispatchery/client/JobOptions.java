package io.dispatchery.client;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.job.JobGroup;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Needs;
import io.dispatchery.api.job.RetryOptions;
import io.dispatchery.api.job.Stage;
import io.dispatchery.client.plan.CombinedNeeds;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** How to run a job. Immutable: each method returns a copy, as in {@code JobOptions.defaults().name("nightly")}. */
public final class JobOptions {
    private static final JobOptions DEFAULTS =
            new JobOptions(null, null, false, 1, Needs.ONE_CORE, null, RetryOptions.DEFAULTS, 0, JobGroup.DEFAULT);

    private final @Nullable String name;
    private final @Nullable Duration deadline;
    private final boolean speculation;
    private final double weight;
    private final Needs needs;
    private final @Nullable ClassLoader loader;
    private final RetryOptions retries;
    private final int priority;
    private final JobGroup group;

    private JobOptions(
            @Nullable String name,
            @Nullable Duration deadline,
            boolean speculation,
            double weight,
            Needs needs,
            @Nullable ClassLoader loader,
            RetryOptions retries,
            int priority,
            JobGroup group) {
        this.name = name;
        this.deadline = deadline;
        this.speculation = speculation;
        this.weight = weight;
        this.needs = needs;
        this.loader = loader;
        this.retries = retries;
        this.priority = priority;
        this.group = group;
    }

    /** No deadline, no speculation, a weight of 1, and one core for each task. */
    public static JobOptions defaults() {
        return DEFAULTS;
    }

    /** The name that events, errors and the console show. */
    public JobOptions name(String newName) {
        return new JobOptions(
                requireNonNull(newName), deadline, speculation, weight, needs, loader, retries, priority, group);
    }

    /** The job fails if it has not ended this long after its submission. */
    public JobOptions deadline(Duration limit) {
        if (limit.isNegative() || limit.isZero()) {
            throw new IllegalArgumentException("a job's deadline must be above zero, not " + limit);
        }
        return new JobOptions(name, limit, speculation, weight, needs, loader, retries, priority, group);
    }

    /** How many failures of one task fail the job. By default, the setting {@code task.failures}. */
    public JobOptions tries(int count) {
        return with(retries.withTries(count));
    }

    /** The wait before a task's second try. It doubles with each further try, up to 64 times itself. */
    public JobOptions backoff(Duration first) {
        return with(retries.withBackoff(first));
    }

    /**
     * An attempt that has run for this long is killed, and counts as a failed try. Its wait for a slot does not count. If
     * that was the task's last try, the job fails with an {@link io.dispatchery.api.job.AttemptTimeoutException}.
     */
    public JobOptions attemptTimeout(Duration limit) {
        return with(retries.withAttemptTimeout(limit));
    }

    private JobOptions with(RetryOptions newRetries) {
        return new JobOptions(name, deadline, speculation, weight, needs, loader, newRetries, priority, group);
    }

    /** Whether a slow attempt gets a twin on another executor. */
    public JobOptions speculation(boolean on) {
        return new JobOptions(name, deadline, on, weight, needs, loader, retries, priority, group);
    }

    /** The job's share under the policy {@code fair}, against the weights of other jobs. */
    public JobOptions weight(double share) {
        if (!(share > 0) || Double.isInfinite(share)) {
            throw new IllegalArgumentException("a job's weight must be above zero, not " + share);
        }
        return new JobOptions(name, deadline, speculation, share, needs, loader, retries, priority, group);
    }

    /** The job gets free slots before all jobs of a lower priority. The default is 0. */
    public JobOptions priority(int level) {
        return new JobOptions(name, deadline, speculation, weight, needs, loader, retries, level, group);
    }

    /** The job belongs to this group, such as a tenant. Groups share the slots in proportion to their weights. */
    public JobOptions group(String groupName, double groupWeight) {
        JobGroup named = new JobGroup(groupName, groupWeight);
        return new JobOptions(name, deadline, speculation, weight, needs, loader, retries, priority, named);
    }

    /** The slots that each task takes. */
    public JobOptions cores(int count) {
        return needs(needs.withCores(count));
    }

    /** Each task holds this many addresses of a resource from the setting {@code executor.resources}. */
    public JobOptions resource(String resource, int amount) {
        return needs(needs.withResource(resource, amount));
    }

    /** Tasks run only on executors that have this label in the setting {@code executor.labels}. */
    public JobOptions label(String label, String value) {
        return needs(needs.withLabel(label, value));
    }

    /** Replaces all that each task needs: cores, resources, labels, and whether a stage starts as a gang. */
    public JobOptions needs(Needs newNeeds) {
        return new JobOptions(
                name, deadline, speculation, weight, requireNonNull(newNeeds), loader, retries, priority, group);
    }

    /** Where the job's classes and resources come from. By default, from the loader of the code that starts it. */
    public JobOptions classLoader(ClassLoader newLoader) {
        return new JobOptions(
                name, deadline, speculation, weight, needs, requireNonNull(newLoader), retries, priority, group);
    }

    @Nullable
    ClassLoader classLoader() {
        return loader;
    }

    Needs needs() {
        return needs;
    }

    /** These options, with the needs of the others added. The one core that a task has by default is no need. */
    JobOptions keeping(JobOptions others) {
        Needs kept = others.needs;
        if (kept.equals(needs) || kept.equals(Needs.ONE_CORE)) {
            return this;
        }
        return needs(
                CombinedNeeds.of(kept.cores() == 1 ? kept.withCores(0) : kept, needs, name == null ? "one job" : name));
    }

    JobSpec spec(Stage last, ClassLoader found) {
        JobSpec spec = JobSpec.of(last).withClassLoader(found);
        if (this == DEFAULTS) {
            return spec;
        }
        spec = spec.withWeight(weight).withPriority(priority).withGroup(group).withRetries(retries);
        spec = name == null ? spec : spec.named(name);
        spec = deadline == null ? spec : spec.withDeadline(deadline);
        return speculation ? spec.withSpeculation() : spec;
    }
}
