package io.dispatchery.client.plan;

import io.dispatchery.api.job.Stage;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A dataset as the driver knows it: how to make it from other datasets. It never travels. */
public abstract class Node<T> {
    private final int partitions;
    private volatile @Nullable Stored<T> shortcut;

    /** Records that are encoded already, with the classes of this loader. */
    public record Stored<T>(Fragment<T> fragment, ClassLoader loader) {}

    protected Node(long partitions) {
        this.partitions = checkPartitions(partitions, 0);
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
        return source(fragment.partitions(), planner -> fragment);
    }

    public static <T> Node<T> of(Stored<T> records) {
        return source(records.fragment().partitions(), planner -> planner.read(records));
    }

    private static <T> Node<T> source(int partitions, Function<Planner, Fragment<T>> plan) {
        return new Node<>(partitions) {
            @Override
            protected List<Node<?>> parents() {
                return List.of();
            }

            @Override
            protected Fragment<T> plan(Planner planner) {
                return plan.apply(planner);
            }
        };
    }

    /** A node that runs in this one's stage, by wrapping its operator. */
    public final <R> Node<R> then(String step, Function<Operator<T>, Operator<R>> wrap) {
        Node<T> parent = this;
        return new Node<>(partitions) {
            @Override
            protected List<Node<?>> parents() {
                return List.of(parent);
            }

            @Override
            protected Fragment<R> plan(Planner planner) {
                Fragment<T> before = planner.fragment(parent);
                return before.then(step, wrap.apply(before.operator()));
            }
        };
    }

    public final int partitions() {
        return partitions;
    }

    /** Makes later plans read these records in place of the node and its ancestors. Null ends that. */
    public final void setShortcut(@Nullable Stored<T> records) {
        shortcut = records;
    }

    final @Nullable Stored<T> shortcut() {
        return shortcut;
    }

    /** The nodes whose fragments {@link #plan} asks for. They are planned first, so planning does not recurse. */
    protected abstract List<Node<?>> parents();

    /** Called at most once by each planner. */
    protected abstract Fragment<T> plan(Planner planner);
}
