package io.dispatchery.client;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.dispatchery.api.job.JobGroup;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Needs;
import io.dispatchery.api.job.RetryOptions;
import io.dispatchery.api.job.Stage;
import io.dispatchery.client.plan.CombinedNeeds;
import java.io.Serializable;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** How to run a job. Immutable: each method returns a copy, as in {@code JobOptions.defaults().name("nightly")}. */
public final class JobOptions implements Serializable {
    private static final long serialVersionUID = 1;
    private static final JobOptions DEFAULTS = new JobOptions(new Values());

    private final Values values;

    /** Changed only before options are made of them. */
    static final class Values implements Cloneable, Serializable {
        private static final long serialVersionUID = 1;

        @Nullable
        String name;

        @Nullable
        Duration deadline;

        /** A subtask has its parent's. */
        transient @Nullable ClassLoader loader;

        boolean speculation;

        // A subtask inherits whichever of these three is not set.
        @Nullable
        Double weight;

        @Nullable
        Integer priority;

        @Nullable
        JobGroup group;

        Needs needs = Needs.ONE_CORE;
        boolean coresGiven;
        RetryOptions retries = RetryOptions.DEFAULTS;
        Map<String, String> properties = Map.of();

        Values copy() {
            try {
                return (Values) clone();
            } catch (CloneNotSupportedException e) {
                throw new AssertionError(e);
            }
        }
    }

    private JobOptions(Values values) {
        this.values = values;
    }

    private JobOptions change(Consumer<Values> change) {
        Values next = values.copy();
        change.accept(next);
        return new JobOptions(next);
    }

    /** No deadline, no speculation, a weight of 1, and one core for each task. */
    public static JobOptions defaults() {
        return DEFAULTS;
    }

    /** The name that events, errors and the console show. */
    public JobOptions name(String newName) {
        return change(next -> next.name = requireNonNull(newName));
    }

    /** The job fails if it has not ended this long after its submission. */
    public JobOptions deadline(Duration limit) {
        if (limit.isNegative() || limit.isZero()) {
            throw new IllegalArgumentException("a job's deadline must be above zero, not " + limit);
        }
        return change(next -> next.deadline = limit);
    }

    /** How many failures of one task fail the job. By default, the setting {@code task.failures}. */
    public JobOptions tries(int count) {
        return with(values.retries.withTries(count));
    }

    /** The wait before a task's second try. It doubles with each further try, up to 64 times itself. */
    public JobOptions backoff(Duration first) {
        return with(values.retries.withBackoff(first));
    }

    /**
     * An attempt that has run for this long is killed, and counts as a failed try. Its wait for a slot does not count. If
     * that was the task's last try, the job fails with an {@link io.dispatchery.api.job.AttemptTimeoutException}.
     */
    public JobOptions attemptTimeout(Duration limit) {
        return with(values.retries.withAttemptTimeout(limit));
    }

    private JobOptions with(RetryOptions newRetries) {
        return change(next -> next.retries = newRetries);
    }

    /** Whether a slow attempt gets a twin on another executor. */
    public JobOptions speculation(boolean on) {
        return change(next -> next.speculation = on);
    }

    /** The job's share under the policy {@code fair}, against the weights of other jobs. */
    public JobOptions weight(double share) {
        if (!(share > 0) || Double.isInfinite(share)) {
            throw new IllegalArgumentException("a job's weight must be above zero, not " + share);
        }
        return change(next -> next.weight = share);
    }

    /** The job gets free slots before all jobs of a lower priority. The default is 0. */
    public JobOptions priority(int level) {
        return change(next -> next.priority = level);
    }

    /** The job belongs to this group, such as a tenant. Groups share the slots in proportion to their weights. */
    public JobOptions group(String groupName, double groupWeight) {
        JobGroup named = new JobGroup(groupName, groupWeight);
        return change(next -> next.group = named);
    }

    /** One more property, such as a request's id. Tasks, interceptors, the policy and listeners see it. */
    public JobOptions property(String key, String value) {
        Map<String, String> more = new HashMap<>(values.properties);
        more.put(requireNonNull(key), requireNonNull(value));
        return change(next -> next.properties = more);
    }

    /** The slots that each task takes. */
    public JobOptions cores(int count) {
        return needs(values.needs.withCores(count));
    }

    /** Each task holds this many addresses of a resource from the setting {@code executor.resources}. */
    public JobOptions resource(String resource, int amount) {
        return change(next -> next.needs = values.needs.withResource(resource, amount));
    }

    /** Tasks run only on executors that have this label in the setting {@code executor.labels}. */
    public JobOptions label(String label, String value) {
        return change(next -> next.needs = values.needs.withLabel(label, value));
    }

    /** Replaces all that each task needs: cores, resources, labels, and whether a stage starts as a gang. */
    public JobOptions needs(Needs newNeeds) {
        return change(next -> {
            next.needs = requireNonNull(newNeeds);
            next.coresGiven = true;
        });
    }

    /** Where the job's classes and resources come from. By default, from the loader of the code that starts it. */
    public JobOptions classLoader(ClassLoader newLoader) {
        return change(next -> next.loader = requireNonNull(newLoader));
    }

    @Nullable
    ClassLoader classLoader() {
        return values.loader;
    }

    @Nullable
    String name() {
        return values.name;
    }

    Needs needs() {
        return values.needs;
    }

    /** An actor holds its needs while it is idle too, so it takes cores only if it was given some. */
    Needs needsOfActor() {
        return values.coresGiven ? values.needs : values.needs.withCores(0);
    }

    /** These options, with the needs of the others added. The one core that a task has by default is no need. */
    JobOptions keeping(JobOptions others) {
        Needs kept = others.needs();
        Needs needs = needs();
        if (kept.equals(needs) || kept.equals(Needs.ONE_CORE)) {
            return this;
        }
        return needs(CombinedNeeds.of(
                kept.cores() == 1 ? kept.withCores(0) : kept, needs, requireNonNullElse(values.name, "one job")));
    }

    JobSpec spec(Stage last, ClassLoader found) {
        return applyTo(JobSpec.of(last).withClassLoader(found));
    }

    Values values() {
        return values;
    }

    JobSpec applyTo(JobSpec base) {
        if (this == DEFAULTS) {
            return base;
        }
        JobSpec spec = base.withRetries(values.retries);
        spec = values.weight == null ? spec : spec.withWeight(values.weight);
        spec = values.priority == null ? spec : spec.withPriority(values.priority);
        spec = values.group == null ? spec : spec.withGroup(values.group);
        spec = values.name == null ? spec : spec.named(values.name);
        spec = values.deadline == null ? spec : spec.withDeadline(values.deadline);
        spec = values.properties.isEmpty() ? spec : spec.withProperties(values.properties);
        return values.speculation ? spec.withSpeculation() : spec;
    }
}
