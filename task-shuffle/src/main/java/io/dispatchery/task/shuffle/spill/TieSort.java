package io.dispatchery.task.shuffle.spill;

import io.dispatchery.api.task.TaskContext;
import java.util.Arrays;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** A stable sort of keys that share a prefix: by further prefixes while their order has some, and then by comparing them. */
final class TieSort {
    /** So few keys are quicker to compare. */
    private static final int FEW = 8;
    /** Keys that each differ from the rest at another place would take a round for each. */
    private static final int MOST_ROUNDS = 16;

    private final Object[] keys;
    private final SortOrder order;
    private final TaskContext context;
    private final int[] indexes;

    private TieSort(Object[] keys, SortOrder order, TaskContext context) {
        this.keys = keys;
        this.order = order;
        this.context = context;
        indexes = new int[keys.length];
        Arrays.setAll(indexes, index -> index);
    }

    /** The indexes of the keys, in their order. */
    static int[] of(Object[] keys, SortOrder order, TaskContext context) {
        TieSort sort = new TieSort(keys, order, context);
        sort.sort(0, keys.length, 0);
        return sort.indexes;
    }

    private void sort(int from, int to, int round) {
        context.checkKilled();
        ToLongFunction<@Nullable Object> near =
                to - from > FEW && round < MOST_ROUNDS ? order.prefixesNear(keys[indexes[(from + to) >>> 1]]) : null;
        if (near == null) {
            compare(from, to);
            return;
        }
        long[] prefixes = new long[to - from];
        for (int i = 0; i < prefixes.length; i++) {
            prefixes[i] = near.applyAsLong(keys[indexes[from + i]]);
        }
        int[] sorted = Arrays.copyOfRange(indexes, from, to);
        PrefixSort.sort(prefixes, sorted, sorted.length);
        System.arraycopy(sorted, 0, indexes, from, sorted.length);
        for (int start = 0, end = 1; start < prefixes.length; end++) {
            if (end == prefixes.length || prefixes[end] != prefixes[start]) {
                if (end - start > 1) {
                    sort(from + start, from + end, end - start == prefixes.length ? MOST_ROUNDS : round + 1);
                }
                start = end;
            }
        }
    }

    private void compare(int from, int to) {
        Tie[] tied = new Tie[to - from];
        Arrays.setAll(tied, i -> new Tie(keys[indexes[from + i]], indexes[from + i]));
        Arrays.sort(tied, (first, second) -> {
            context.checkKilled();
            return order.compare(first.key, second.key);
        });
        for (int i = 0; i < tied.length; i++) {
            indexes[from + i] = tied[i].index;
        }
    }

    private record Tie(Object key, int index) {}
}
