package io.dispatchery.api.job;

import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One kind of work over a number of partitions. Immutable, and equal only to itself: jobs that run at the same time,
 * or under a {@link Driver#retain lease}, share the output of the same object.
 */
public final class Stage {
    /** The most partitions that one stage may have. */
    public static final int MAX_PARTITIONS = 10_000_000;

    private static final byte[] NO_ARGUMENT = {};

    private final String name;
    private final String kind;
    private final Supplier<byte[]> payload;
    private final int partitions;
    private final @Nullable IntFunction<byte[]> arguments;
    private final List<Input> inputs;
    private final Needs needs;
    private final Set<Long> broadcasts;
    private final boolean dependsOnBroadcasts;
    private final long codeId;
    private final List<List<String>> hosts;

    private Stage(
            String name,
            String kind,
            Supplier<byte[]> payload,
            int partitions,
            @Nullable IntFunction<byte[]> arguments,
            List<Input> inputs,
            Needs needs,
            Set<Long> broadcasts,
            long codeId,
            List<List<String>> hosts) {
        this.name = name;
        this.kind = kind;
        this.payload = payload;
        this.partitions = partitions;
        this.arguments = arguments;
        this.inputs = inputs;
        this.needs = needs;
        this.broadcasts = broadcasts;
        this.codeId = codeId;
        this.hosts = hosts;
        boolean depends = !broadcasts.isEmpty();
        for (int i = 0; i < inputs.size() && !depends; i++) {
            depends = inputs.get(i).stage().dependsOnBroadcasts;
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
        return new Stage(
                kind, kind, new Held(payload), partitions, null, List.of(), Needs.ONE_CORE, Set.of(), 0, List.of());
    }

    /** A copy with the name that events and errors show. */
    public Stage named(String newName) {
        return new Stage(newName, kind, payload, partitions, arguments, inputs, needs, broadcasts, codeId, hosts);
    }

    /** A copy with bytes for each partition, which are sent only to where that partition runs. */
    public Stage withArguments(List<byte[]> perPartition) {
        if (perPartition.size() != partitions) {
            throw new IllegalArgumentException(perPartition.size() + " arguments for " + partitions + " partitions");
        }
        return withArguments(List.copyOf(perPartition)::get);
    }

    /** A copy that asks for a partition's bytes whenever they are needed, by the rules of {@link #withPayload}. */
    public Stage withArguments(IntFunction<byte[]> perPartition) {
        return new Stage(name, kind, payload, partitions, perPartition, inputs, needs, broadcasts, codeId, hosts);
    }

    /**
     * A copy that asks for its payload whenever that is needed, so that it can be {@linkplain Driver#spill off the heap}.
     * The scheduler asks, from any thread, and all jobs wait meanwhile. The bytes must be the same each time.
     */
    public Stage withPayload(Supplier<byte[]> source) {
        return new Stage(name, kind, source, partitions, arguments, inputs, needs, broadcasts, codeId, hosts);
    }

    /**
     * A copy whose tasks read the broadcasts with these ids. Even if their leases are closed, the driver keeps them while
     * a job or a lease needs this stage or a later one that is computed from it.
     */
    public Stage withBroadcasts(Set<Long> ids) {
        return new Stage(name, kind, payload, partitions, arguments, inputs, needs, Set.copyOf(ids), codeId, hosts);
    }

    /** A copy with these inputs, in the order of their indexes. */
    public Stage withInputs(List<Input> newInputs) {
        for (Input input : newInputs) {
            if (input.oneToOne() && (input.offset() < 0 || input.offset() > partitions - input.stage().partitions)) {
                throw new IllegalArgumentException("the " + input.stage().partitions + " partitions of " + input.stage()
                        + " do not fit the " + partitions + " of " + this + " at offset " + input.offset());
            }
        }
        return new Stage(
                name, kind, payload, partitions, arguments, List.copyOf(newInputs), needs, broadcasts, codeId, hosts);
    }

    public Stage withNeeds(Needs newNeeds) {
        return new Stage(name, kind, payload, partitions, arguments, inputs, newNeeds, broadcasts, codeId, hosts);
    }

    /**
     * A copy with a number that stands for its code, apart from the values that the code captures. The scheduler expects
     * tasks to take about as long as those of the last stage with that number, and batches them if they are tiny. Without
     * one, or with zero, stages count as alike if their payloads are equal.
     */
    public Stage withCodeId(long id) {
        return new Stage(name, kind, payload, partitions, arguments, inputs, needs, broadcasts, id, hosts);
    }

    /**
     * A copy whose partitions prefer executors on these {@linkplain ExecutorInfo#host hosts}, one list for each. A partition
     * never waits for them, and one that has a one-to-one input prefers to run beside that.
     */
    public Stage withPreferredHosts(List<List<String>> perPartition) {
        if (perPartition.size() != partitions) {
            throw new IllegalArgumentException(
                    perPartition.size() + " lists of hosts for " + partitions + " partitions");
        }
        List<List<String>> copy = perPartition.stream().map(List::copyOf).toList();
        return new Stage(name, kind, payload, partitions, arguments, inputs, needs, broadcasts, codeId, copy);
    }

    public boolean hasPreferredHosts() {
        return !hosts.isEmpty();
    }

    public List<String> preferredHosts(int partition) {
        return hosts.isEmpty() ? List.of() : hosts.get(partition);
    }

    public long codeId() {
        return codeId;
    }

    public String name() {
        return name;
    }

    public String kind() {
        return kind;
    }

    public byte[] payload() {
        return payload.get();
    }

    public int partitions() {
        return partitions;
    }

    public boolean hasArguments() {
        return arguments != null && partitions > 0;
    }

    public byte[] argument(int partition) {
        return arguments != null ? arguments.apply(partition) : NO_ARGUMENT;
    }

    public List<Input> inputs() {
        return inputs;
    }

    public Needs needs() {
        return needs;
    }

    public Set<Long> broadcasts() {
        return broadcasts;
    }

    /** Whether this stage, or any that it is computed from, names a broadcast. */
    public boolean dependsOnBroadcasts() {
        return dependsOnBroadcasts;
    }

    @Override
    public String toString() {
        return "stage \"" + name + "\"";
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
