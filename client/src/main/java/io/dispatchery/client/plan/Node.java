package io.dispatchery.client.plan;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.job.BroadcastLease;
import io.dispatchery.api.job.Needs;
import io.dispatchery.api.job.Stage;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** A dataset as the driver knows it: how to make it from other datasets. It never travels. */
public final class Node<T> {
    private final int partitions;
    private final @Nullable HashPartitioning partitioning;
    final Size size;

    /** What the last step needs, in every stage that it runs in. */
    volatile Needs needs;

    // Only snapshots and checkpoints change these.
    volatile Recipe<T> recipe;
    volatile @Nullable Snapshot<T> snapshot;
    int snapshots;

    /** How a node's records are made. */
    public interface Recipe<T> {
        /** The nodes whose fragments {@link #plan} asks for. They are planned first, so planning does not recurse. */
        default List<Node<?>> parents() {
            return List.of();
        }

        /** Called at most once by each planner. */
        Fragment<T> plan(Planner planner);
    }

    /** Records that are encoded already, with the classes of this loader and handles of these broadcasts. */
    public record Stored<T>(Fragment<T> fragment, ClassLoader loader, Set<BroadcastLease> broadcasts)
            implements Recipe<T> {
        @Override
        public Fragment<T> plan(Planner planner) {
            return planner.read(this);
        }
    }

    public Node(long partitions, Recipe<T> recipe) {
        this(partitions, recipe, new Size((int) partitions, 0));
    }

    Node(long partitions, Recipe<T> recipe, Size size) {
        this(partitions, recipe, size, CombinedNeeds.NONE, null);
    }

    private Node(long partitions, Recipe<T> recipe, Size size, Needs needs, @Nullable HashPartitioning partitioning) {
        this.partitions = checkPartitions(partitions, 0);
        this.recipe = recipe;
        this.size = size;
        this.needs = needs;
        this.partitioning = partitioning;
    }

    /** Returns the count, if a stage can have that many partitions and they are at least {@code least}. */
    public static int checkPartitions(long count, int least) {
        if (count < least || count > Stage.MAX_PARTITIONS) {
            throw new IllegalArgumentException("the number of partitions must be from " + least + " to "
                    + Stage.MAX_PARTITIONS + ", not " + count);
        }
        return (int) count;
    }

    /** A node with no parents. */
    public static <T> Node<T> of(Fragment<T> fragment) {
        return new Node<>(fragment.partitions(), planner -> fragment);
    }

    public static <T> Node<T> of(Stored<T> records) {
        long bytes = 0;
        for (List<Blob> argument : records.fragment().arguments()) {
            for (Blob part : argument) {
                bytes += part.get().length;
            }
        }
        return new Node<>(records.fragment().partitions(), records).withBytes(bytes);
    }

    /**
     * This new source, with an estimate of the bytes in its records once they are decompressed. Shuffles that are given
     * no number of partitions choose one by it.
     */
    public Node<T> withBytes(long bytes) {
        return new Node<>(partitions, recipe, new Size(size.widest(), bytes), needs, partitioning);
    }

    /** This new node, whose records are known to lie as the argument says. */
    public Node<T> partitionedBy(@Nullable HashPartitioning known) {
        return known == null ? this : new Node<>(partitions, recipe, size, needs, known);
    }

    /** A node that runs in this one's stage, by wrapping its operator in one that calls the function. The wrapping is given the step's {@linkplain CallSite#label label}. */
    public <R> Node<R> then(String step, Object function, BiFunction<Operator<T>, String, Operator<R>> wrap) {
        return then(new Step<>(this, step, CallSite.label(step, function), function, wrap));
    }

    /** A node with this one's partitions and about its size. */
    public <R> Node<R> then(Recipe<R> next) {
        return new Node<>(partitions, next, size);
    }

    /** A step that runs in its parent's stage. */
    record Step<T, R>(
            Node<T> parent,
            String name,
            String label,
            Object function,
            BiFunction<Operator<T>, String, Operator<R>> wrap)
            implements Recipe<R> {
        @Override
        public List<Node<?>> parents() {
            return List.of(parent);
        }

        @Override
        public Fragment<R> plan(Planner planner) {
            Fragment<T> before = planner.fragment(parent);
            return before.then(name, wrap.apply(before.operator(), label)).calling(function);
        }
    }

    /** A node that is made as this one is, and whose last step has these needs too. */
    public Node<T> needing(Needs more) {
        if (snapshot != null) {
            throw new DispatcheryException(
                    "the last step of a cached dataset cannot be given needs, since its cache is planned already; call needing(...) before cache(), or after a later step");
        }
        return new Node<>(partitions, recipe, size, CombinedNeeds.of(needs, more, "one step"), partitioning);
    }

    @SuppressWarnings("ReferenceEquality") // A step that was given no needs has this very object.
    boolean hasNeeds() {
        return needs != CombinedNeeds.NONE;
    }

    public int partitions() {
        return partitions;
    }

    /** Returns null unless the records are pairs that are known to lie where the hashes of their keys say. */
    public @Nullable HashPartitioning partitioning() {
        return partitioning;
    }

    /** The number of partitions for a shuffle of this node that is given none, on a cluster with this many slots. */
    public int defaultPartitions(int slots) {
        return size.partitionsFor(partitions, slots);
    }

    /** Whether the records come from a cache, with no step since that could have moved or changed their keys. */
    public boolean readsCache() {
        Node<?> node = this;
        while (node.snapshot == null && node.partitioning != null && node.recipe instanceof Step<?, ?> step) {
            node = step.parent();
        }
        return node.snapshot != null;
    }

    public Recipe<T> recipe() {
        return recipe;
    }

    /** Forgets how the records were made, and reads these from now on. The cluster's caches guard it. */
    public void replaceRecipe(Recipe<T> records) {
        recipe = records;
        needs = CombinedNeeds.NONE;
        // An older snapshot must not bring its stages back when it retires.
        snapshots++;
    }

    /** Makes later plans follow the recipe again. */
    public void dropSnapshot() {
        snapshot = null;
    }
}
