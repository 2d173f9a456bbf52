package io.dispatchery.client.plan;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.job.Needs;
import io.dispatchery.api.job.Stage;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A dataset as the driver knows it: how to make it from other datasets. It never travels. */
public final class Node<T> {
    private final int partitions;

    /** What the last step needs, in every stage that it runs in. */
    final Needs needs;

    // Only snapshots change these.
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
    public record Stored<T>(Fragment<T> fragment, ClassLoader loader, Set<Long> broadcasts) implements Recipe<T> {
        @Override
        public Fragment<T> plan(Planner planner) {
            return planner.read(this);
        }
    }

    public Node(long partitions, Recipe<T> recipe) {
        this(partitions, recipe, CombinedNeeds.NONE);
    }

    private Node(long partitions, Recipe<T> recipe, Needs needs) {
        this.partitions = checkPartitions(partitions, 0);
        this.recipe = recipe;
        this.needs = needs;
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
        return new Node<>(records.fragment().partitions(), records);
    }

    /** A node that runs in this one's stage, by wrapping its operator in one that calls the function. */
    public <R> Node<R> then(String step, Object function, Function<Operator<T>, Operator<R>> wrap) {
        Node<T> parent = this;
        return new Node<>(partitions, new Recipe<R>() {
            @Override
            public List<Node<?>> parents() {
                return List.of(parent);
            }

            @Override
            public Fragment<R> plan(Planner planner) {
                Fragment<T> before = planner.fragment(parent);
                return before.then(step, wrap.apply(before.operator())).calling(function);
            }
        });
    }

    /** A node that is made as this one is, and whose last step has these needs too. */
    public Node<T> needing(Needs more) {
        if (snapshot != null) {
            throw new DispatcheryException(
                    "the last step of a cached dataset cannot be given needs, since its cache is planned already; call needing(...) before cache(), or after a later step");
        }
        return new Node<>(partitions, recipe, CombinedNeeds.of(needs, more, "one step"));
    }

    @SuppressWarnings("ReferenceEquality") // A step that was given no needs has this very object.
    boolean hasNeeds() {
        return needs != CombinedNeeds.NONE;
    }

    public int partitions() {
        return partitions;
    }

    /** Makes later plans follow the recipe again. */
    public void dropSnapshot() {
        snapshot = null;
    }
}
