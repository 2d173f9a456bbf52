package io.dispatchery.api.job;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A job: its last stage, which leads to all the others, and how to run it. Immutable: each change gives a copy. */
public final class JobSpec {
    /** The most characters that the keys and values of a job's properties may have together. They go with each launch. */
    public static final int MAX_PROPERTY_CHARACTERS = 1 << 18;

    private final Values values;

    /** Changed only before a spec is made of them. */
    private static final class Values {
        private Stage last;
        private int partitions;
        private String name;
        private double weight = 1;
        private int priority;
        private JobGroup group = JobGroup.DEFAULT;
        private boolean speculation;
        private boolean sealing;
        private long parentId = -1;
        private @Nullable Duration deadline;
        private @Nullable ClassLoader classLoader;
        private RetryOptions retries = RetryOptions.DEFAULTS;
        private Map<String, String> properties = Map.of();

        Values(Stage last) {
            this.last = last;
            this.partitions = last.partitions();
            this.name = last.name();
        }

        Values copy() {
            Values copy = new Values(last);
            copy.partitions = partitions;
            copy.name = name;
            copy.weight = weight;
            copy.priority = priority;
            copy.group = group;
            copy.speculation = speculation;
            copy.sealing = sealing;
            copy.parentId = parentId;
            copy.deadline = deadline;
            copy.classLoader = classLoader;
            copy.retries = retries;
            copy.properties = properties;
            return copy;
        }
    }

    private JobSpec(Values values) {
        if (values.partitions < 0 || values.partitions > values.last.partitions()) {
            throw new IllegalArgumentException(
                    values.last + " has " + values.last.partitions() + " partitions, not " + values.partitions);
        }
        if (!(values.weight > 0) || Double.isInfinite(values.weight)) {
            throw new IllegalArgumentException("a job's weight must be above zero, not " + values.weight);
        }
        this.values = values;
    }

    /** All partitions of the stage, under its name, with default options and the classes of the caller. */
    public static JobSpec of(Stage last) {
        return new JobSpec(new Values(last));
    }

    /** Runs only this many partitions of the last stage, from the first. */
    public JobSpec firstPartitions(int count) {
        Values next = values.copy();
        next.partitions = count;
        return new JobSpec(next);
    }

    /** A job with the same name and options, of all partitions of another stage. */
    public JobSpec withLast(Stage last) {
        Values next = values.copy();
        next.last = last;
        next.partitions = last.partitions();
        return new JobSpec(next);
    }

    /**
     * The job's success seals its last stage and all that this was computed from, for results that are handed out while
     * the stages live on. If a sealed output is lost and then comes out different, the jobs that need it fail, where
     * otherwise everything that was derived from it would run again.
     */
    public JobSpec sealing() {
        Values next = values.copy();
        next.sealing = true;
        return new JobSpec(next);
    }

    /**
     * A task of that job waits for this one. If both have the same priority, group and weight, this one runs in that job's
     * turns, before its other tasks, and counts toward its share.
     */
    public JobSpec withParent(long jobId) {
        Values next = values.copy();
        next.parentId = jobId;
        return new JobSpec(next);
    }

    public JobSpec named(String name) {
        Values next = values.copy();
        next.name = requireNonNull(name);
        return new JobSpec(next);
    }

    /** Its share under fair scheduling, against the weights of the other jobs of its group. The default is 1. */
    public JobSpec withWeight(double weight) {
        Values next = values.copy();
        next.weight = weight;
        return new JobSpec(next);
    }

    /** A job gets free slots before all jobs of a lower priority, whatever their groups. The default is 0. */
    public JobSpec withPriority(int priority) {
        Values next = values.copy();
        next.priority = priority;
        return new JobSpec(next);
    }

    public JobSpec withGroup(JobGroup group) {
        Values next = values.copy();
        next.group = requireNonNull(group);
        return new JobSpec(next);
    }

    /** A slow attempt gets a twin on another executor. */
    public JobSpec withSpeculation() {
        Values next = values.copy();
        next.speculation = true;
        return new JobSpec(next);
    }

    /** How long it may take from its submission. */
    public JobSpec withDeadline(Duration limit) {
        Values next = values.copy();
        next.deadline = limit;
        return new JobSpec(next);
    }

    /** Its tasks get this loader's classes. Encode its payloads with {@link Driver#serializer(ClassLoader)}. */
    public JobSpec withClassLoader(ClassLoader loader) {
        Values next = values.copy();
        next.classLoader = loader;
        return new JobSpec(next);
    }

    /** How often and for how long its tasks are tried. */
    public JobSpec withRetries(RetryOptions options) {
        Values next = values.copy();
        next.retries = requireNonNull(options);
        return new JobSpec(next);
    }

    /** One more property, such as a request's id. Tasks, interceptors, the policy and listeners see it. */
    public JobSpec withProperty(String key, String value) {
        return withProperties(Map.of(key, value));
    }

    /** These properties too, in place of any with the same keys. */
    public JobSpec withProperties(Map<String, String> more) {
        Map<String, String> all = new TreeMap<>(values.properties);
        all.putAll(more);
        long characters = 0;
        for (Map.Entry<String, String> property : all.entrySet()) {
            characters +=
                    property.getKey().length() + (long) property.getValue().length();
        }
        if (characters > MAX_PROPERTY_CHARACTERS) {
            throw new IllegalArgumentException("the properties " + all.keySet() + " of " + this + " have " + characters
                    + " characters, and may have " + MAX_PROPERTY_CHARACTERS + "; broadcast large values");
        }
        Values next = values.copy();
        next.properties = Collections.unmodifiableMap(all);
        return new JobSpec(next);
    }

    public Stage last() {
        return values.last;
    }

    /** The id of its {@linkplain #withParent parent}, or -1. */
    public long parentId() {
        return values.parentId;
    }

    public boolean isSealing() {
        return values.sealing;
    }

    public int partitions() {
        return values.partitions;
    }

    public String name() {
        return values.name;
    }

    public double weight() {
        return values.weight;
    }

    public int priority() {
        return values.priority;
    }

    public JobGroup group() {
        return values.group;
    }

    public boolean speculation() {
        return values.speculation;
    }

    public @Nullable Duration deadline() {
        return values.deadline;
    }

    /** A null loader stands for {@link Driver#jobClassLoader} of the thread that submits the job. */
    public @Nullable ClassLoader classLoader() {
        return values.classLoader;
    }

    public RetryOptions retries() {
        return values.retries;
    }

    /** The properties come in the order of their keys. */
    public Map<String, String> properties() {
        return values.properties;
    }

    @Override
    public String toString() {
        return "job \"" + values.name + "\"";
    }
}
