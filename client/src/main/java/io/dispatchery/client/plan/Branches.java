package io.dispatchery.client.plan;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.bytes.ByteSource;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;

/**
 * The operator of a {@link Union}: it hands each partition to the branch that has it.
 *
 * @param branches in the order of their partitions
 * @param wide whether each partition's argument starts with encoded branches that include its own, or with none if that
 *     one is here
 */
record Branches<T>(List<Branch<T>> branches, boolean wide) implements Operator<T> {
    record Branch<T>(Operator<T> operator, int firstPartition, int firstInput) implements Serializable {
        Partition own(Partition ofUnion) {
            return ofUnion.ofBranch(
                    ofUnion.index() - firstPartition, ofUnion.firstInput() + firstInput, ofUnion.firstArgumentByte());
        }
    }

    /** A branch's operator, and the partition as that sees it. */
    private record Found<T>(Operator<T> operator, Partition partition) {}

    @Override
    public Iterator<T> pull(Partition partition) throws Exception {
        Found<T> found = find(partition);
        return found.operator.pull(found.partition);
    }

    @Override
    public void push(Partition partition, Receiver<? super T> sink) throws Exception {
        Found<T> found = find(partition);
        found.operator.push(found.partition, sink);
    }

    @SuppressWarnings("unchecked") // The union encoded branches of its own type.
    private Found<T> find(Partition partition) {
        if (!wide) {
            return search(partition);
        }
        ByteSource argument = partition.argument();
        byte[] encoded = argument.readBytes();
        Branches<T> holder = encoded.length == 0
                ? this
                : (Branches<T>) requireNonNull(partition.serializer().deserialize(encoded));
        return holder.search(partition.ofBranch(partition.index(), partition.firstInput(), argument.position()));
    }

    private Found<T> search(Partition partition) {
        int low = 0;
        int high = branches.size() - 1;
        while (low < high) {
            int middle = (low + high + 1) >>> 1;
            if (branches.get(middle).firstPartition() <= partition.index()) {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        Branch<T> branch = branches.get(low);
        return new Found<>(branch.operator(), branch.own(partition));
    }
}
