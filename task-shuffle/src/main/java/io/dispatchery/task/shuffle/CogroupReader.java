package io.dispatchery.task.shuffle;

import io.dispatchery.task.shuffle.spill.Group;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Merges the groups of two inputs that are sorted by hash. A key that both have is given as the left one has it. */
final class CogroupReader<K, V, W> extends PairReader<K, Map.Entry<List<V>, List<W>>> {
    private final GroupReader<K> left;
    private final GroupReader<K> right;

    /** Whether the left reader stands at a key that has not been given. */
    private boolean leftWaits;

    CogroupReader(GroupReader<K> left, GroupReader<K> right) {
        this.left = left;
        this.right = right;
    }

    @Override
    public boolean next() throws Exception {
        leftWaits = leftWaits || left.next();
        if (leftWaits ? right.nextBelow(left.hash()) : right.next()) {
            return found(right.key(), null, right.value());
        } else if (!leftWaits) {
            return false;
        }
        leftWaits = false;
        return found(left.key(), left.value(), right.seek(left.hash(), left.key()));
    }

    private boolean found(K key, @Nullable Group lefts, @Nullable Group rights) {
        return found(key, Map.entry(listOf(lefts), listOf(rights)));
    }

    private static <T> List<T> listOf(@Nullable Group group) {
        return group == null ? new ArrayList<>() : group.toList();
    }
}
