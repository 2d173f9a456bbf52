package io.dispatchery.task.shuffle;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.task.TaskInput;
import io.dispatchery.task.shuffle.key.KeyOrder;
import io.dispatchery.task.shuffle.spill.Workspace;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** The highest key of each range but the last. There may be fewer bounds than that, which leaves the last ranges empty. */
final class Bounds {
    /** Every map attempt holds all bounds. If they would take more than this, ranges are joined. */
    private static final int MAX_BYTES = 4 << 20;

    private final KeyOrder order;
    private final List<Object> keys = new ArrayList<>();
    private final ToLongFunction<@Nullable Object> prefixOf;
    private final long[] prefixes;

    Bounds(TaskInput input, KeyOrder order, Workspace workspace) {
        this.order = order;
        for (ByteSource source = new ByteSource(input.read(0)); source.hasMore(); ) {
            keys.add(workspace.read(source));
        }
        prefixOf = order.bestPrefixesNear(keys.isEmpty() ? null : keys.get(keys.size() / 2));
        prefixes = new long[keys.size()];
        for (int i = 0; i < prefixes.length; i++) {
            prefixes[i] = prefixOf.applyAsLong(keys.get(i));
        }
    }

    /** Cuts sorted keys into ranges of about equal weight. */
    static void write(PairReader<?, Long> sample, long totalWeight, int ranges, Workspace workspace) throws Exception {
        ByteSink bounds = new ByteSink();
        double weight = 0;
        for (int range = 1; range < ranges && sample.next(); ) {
            weight += sample.value();
            double share = weight / totalWeight;
            if (share * ranges >= range && bounds.size() <= share * MAX_BYTES) {
                workspace.write(sample.key(), bounds);
                range++;
            }
        }
        workspace.context().output().segment(0).write(bounds.array(), 0, bounds.size());
    }

    /** The first range whose bound is not below the key. */
    int partitionOf(@Nullable Object key) {
        long prefix = prefixOf.applyAsLong(key);
        int low = 0;
        int high = prefixes.length;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (prefixes[middle] == prefix ? order.compare(keys.get(middle), key) < 0 : prefixes[middle] < prefix) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }
}
