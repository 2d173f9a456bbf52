package io.dispatchery.api.job;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One kind of work over a number of partitions. Immutable, and equal only to itself: jobs that run at the same time,
 * or under a {@link Driver#retain lease}, share the output of the same object.
 */
public final class Stage {
    /** The most partitions that one stage may have. */
    public static final int MAX_PARTITIONS = 10_000_000;

    /** The kind of the stages that {@link #allOf} makes. */
    public static final String ALL_OF = "all-of";

    private static final byte[] NO_ARGUMENT = {};

    private final Values values;
    private final boolean dependsOnBroadcasts;

    /** Changed only before a stage is made of them. */
    private static final class Values {
        private final String kind;
        private final int partitions;
        private final boolean isValue;
        private String name;
        private Supplier<byte[]> payload;
        private @Nullable IntFunction<byte[]> arguments;
        private List<Input> inputs = List.of();
        private Needs needs = Needs.ONE_CORE;
        private Set<Long> broadcasts = Set.of();
        private Set<BroadcastLease> leases = Set.of();
        private long codeId;
        private long firstInputBytes;
        private List<List<String>> hosts = List.of();
        private @Nullable Consumer<String> onEviction;

        Values(String kind, Supplier<byte[]> payload, int partitions, boolean isValue) {
            this.kind = kind;
            this.name = kind;
            this.payload = payload;
            this.partitions = partitions;
            this.isValue = isValue;
        }

        Values copy() {
            Values copy = new Values(kind, payload, partitions, isValue);
            copy.name = name;
            copy.arguments = arguments;
            copy.inputs = inputs;
            copy.needs = needs;
            copy.broadcasts = broadcasts;
            copy.leases = leases;
            copy.codeId = codeId;
            copy.firstInputBytes = firstInputBytes;
            copy.hosts = hosts;
            copy.onEviction = onEviction;
            return copy;
        }
    }

    private Stage(Values values) {
        this.values = values;
        boolean depends = !values.broadcasts.isEmpty();
        for (int i = 0; i < values.inputs.size() && !depends; i++) {
            depends = values.inputs.get(i).stage().dependsOnBroadcasts;
        }
        this.dependsOnBroadcasts = depends;
    }

    /**
     * A stage with no inputs.
     *
     * @param kind the name of a task kind
     * @param payload what that kind prepares its task from; sent once to each executor, and not copied here
     */
    public static Stage of(String kind, byte[] payload, int partitions) {
        if (partitions < 0 || partitions > MAX_PARTITIONS) {
            throw new IllegalArgumentException(
                    "a stage has from 0 to " + MAX_PARTITIONS + " partitions, not " + partitions);
        }
        return new Stage(new Values(kind, new Held(payload), partitions, false));
    }

    /**
     * A stage of one partition that makes a value for many to read, one-to-one. Its result should be short.
     *
     * <ul>
     *   <li>The result is part of its output, and goes to readers as {@link io.dispatchery.api.task.TaskInput#result}.
     *   <li>If it writes no block, its output is never lost, and stays for as long as a later stage may need it.
     *   <li>If it writes a block, each executor that reads it keeps a copy for as long as the original is kept.
     * </ul>
     */
    public static Stage ofValue(String kind, byte[] payload) {
        return new Stage(new Values(kind, new Held(payload), 1, true));
    }

    /**
     * A stage that is done once all of these are, so that one job can end with several. They run for their effects and their
     * accumulator updates, and their results are dropped.
     */
    public static Stage allOf(List<Stage> stages) {
        return of(ALL_OF, NO_ARGUMENT, 1)
                .withInputs(stages.stream().map(Input::allToAll).toList());
    }

    /** A copy with the name that events and errors show. */
    public Stage named(String newName) {
        Values next = values.copy();
        next.name = newName;
        return new Stage(next);
    }

    /** A copy with bytes for each partition, which are sent only to where that partition runs. */
    public Stage withArguments(List<byte[]> perPartition) {
        if (perPartition.size() != values.partitions) {
            throw new IllegalArgumentException(
                    perPartition.size() + " arguments for " + values.partitions + " partitions");
        }
        return withArguments(List.copyOf(perPartition)::get);
    }

    /** A copy that asks for a partition's bytes whenever they are needed, by the rules of {@link #withPayload}. */
    public Stage withArguments(IntFunction<byte[]> perPartition) {
        Values next = values.copy();
        next.arguments = perPartition;
        return new Stage(next);
    }

    /**
     * A copy that asks for its payload whenever that is needed, so that it can be {@linkplain Driver#spill off the heap}.
     * The scheduler asks, from any thread, and all jobs wait meanwhile. The bytes must be the same each time.
     */
    public Stage withPayload(Supplier<byte[]> source) {
        Values next = values.copy();
        next.payload = source;
        return new Stage(next);
    }

    /**
     * A copy whose tasks read these broadcasts. Even if their leases are closed, the driver keeps them while a job or a
     * lease needs this stage or a later one that is computed from it. The copy keeps the leases reachable, for a host that
     * closes unreachable ones.
     */
    public Stage withBroadcastLeases(Set<? extends BroadcastLease> leases) {
        Values next = values.copy();
        next.leases = Set.copyOf(leases);
        next.broadcasts = next.leases.stream().map(BroadcastLease::id).collect(Collectors.toUnmodifiableSet());
        return new Stage(next);
    }

    /** A copy with these inputs, in the order of their indexes. */
    public Stage withInputs(List<Input> newInputs) {
        for (Input input : newInputs) {
            if (input.oneToOne()
                    && (input.offset() < 0
                            || input.offset()
                                    > values.partitions - input.stage().partitions())) {
                throw new IllegalArgumentException(
                        "the " + input.stage().partitions() + " partitions of " + input.stage() + " do not fit the "
                                + values.partitions + " of " + this + " at offset " + input.offset());
            }
        }
        Values next = values.copy();
        next.inputs = List.copyOf(newInputs);
        return new Stage(next);
    }

    public Stage withNeeds(Needs newNeeds) {
        Values next = values.copy();
        next.needs = newNeeds;
        return new Stage(next);
    }

    /**
     * A copy with a number that stands for its code, apart from the values that the code captures. The scheduler expects
     * tasks to take about as long as those of the last stage with that number, and batches them if they are tiny. Without
     * one, or with zero, stages count as alike if their payloads are equal.
     */
    public Stage withCodeId(long id) {
        Values next = values.copy();
        next.codeId = id;
        return new Stage(next);
    }

    /**
     * A copy whose partitions prefer executors on these {@linkplain ExecutorInfo#host hosts}, one list for each. A partition
     * never waits for them, and one that has a one-to-one input prefers to run beside that.
     */
    public Stage withPreferredHosts(List<List<String>> perPartition) {
        if (perPartition.size() != values.partitions) {
            throw new IllegalArgumentException(
                    perPartition.size() + " lists of hosts for " + values.partitions + " partitions");
        }
        List<List<String>> copy = perPartition.stream().map(List::copyOf).toList();
        Values next = values.copy();
        next.hosts = copy;
        return new Stage(next);
    }

    /**
     * A copy whose first input is a value with a block of about this many bytes. It waits beside that block for a moment if
     * fetching it would take longer.
     */
    public Stage withFirstInputBytes(long bytes) {
        Values next = values.copy();
        next.firstInputBytes = bytes;
        return new Stage(next);
    }

    public long firstInputBytes() {
        return values.firstInputBytes;
    }

    /**
     * A copy whose winning attempts stay on their executors while it has a lease. Each goes on holding its needs, and the
     * object that it {@linkplain io.dispatchery.api.task.TaskContext#keepResident kept}, which {@linkplain Needs#onExecutor
     * pinned} stages can use. Its executor is not released as idle. A resident that is lost is not made again.
     *
     * @param onEviction a {@linkplain SchedulerLoop step} that is told when a resident's executor begins to drain or leaves,
     *     and again when more is known of why. A drain waits only for attempts.
     */
    public Stage asResident(Consumer<String> onEviction) {
        Values next = values.copy();
        next.onEviction = requireNonNull(onEviction);
        return new Stage(next);
    }

    public boolean isResident() {
        return values.onEviction != null;
    }

    /** The step that {@link #asResident} was given. */
    public Consumer<String> onEviction() {
        return requireNonNull(values.onEviction, "the stage is not resident");
    }

    public boolean hasPreferredHosts() {
        return !values.hosts.isEmpty();
    }

    public List<String> preferredHosts(int partition) {
        return values.hosts.isEmpty() ? List.of() : values.hosts.get(partition);
    }

    /** Whether it was made by {@link #ofValue}. */
    public boolean isValue() {
        return values.isValue;
    }

    public long codeId() {
        return values.codeId;
    }

    public String name() {
        return values.name;
    }

    public String kind() {
        return values.kind;
    }

    public byte[] payload() {
        return values.payload.get();
    }

    public int partitions() {
        return values.partitions;
    }

    public boolean hasArguments() {
        return values.arguments != null && values.partitions > 0;
    }

    public byte[] argument(int partition) {
        return values.arguments != null ? values.arguments.apply(partition) : NO_ARGUMENT;
    }

    public List<Input> inputs() {
        return values.inputs;
    }

    public Needs needs() {
        return values.needs;
    }

    public Set<Long> broadcasts() {
        return values.broadcasts;
    }

    /** Whether this stage, or any that it is computed from, names a broadcast. */
    public boolean dependsOnBroadcasts() {
        return dependsOnBroadcasts;
    }

    @Override
    public String toString() {
        return "stage \"" + values.name + "\"";
    }

    /** No lambda, since one that captures is slow to make until the optimizing compiler has come to it. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Held(byte[] get) implements Supplier<byte[]> {}

    /** An edge from an earlier stage. */
    public record Input(Stage stage, boolean oneToOne, int offset) {
        /** Each partition may read from every partition of that stage. */
        public static Input allToAll(Stage stage) {
            return new Input(stage, false, 0);
        }

        /** Partition {@code offset + p} reads partition {@code p} of that stage, and prefers to run beside it. */
        public static Input oneToOne(Stage stage, int offset) {
            return new Input(stage, true, offset);
        }
    }
}
