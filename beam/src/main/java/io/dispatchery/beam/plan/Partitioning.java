package io.dispatchery.beam.plan;

import java.util.ArrayList;
import java.util.List;
import org.apache.beam.sdk.io.BoundedSource;
import org.apache.beam.sdk.options.PipelineOptions;

/**
 * How many partitions sources and shuffles have.
 *
 * @param slots those of the cluster
 * @param chosen the number that the user has set, or zero
 */
public record Partitioning(int slots, int chosen) {
    private static final long LARGEST_SPLIT = 64 << 20;
    /** Partitions spill, so beyond this many for each slot they would only add tasks. */
    private static final int MOST_PER_SLOT = 4;

    int ofShuffle(Flow input) {
        long toStaySmall =
                Math.min(Math.max(input.partitions(), (long) MOST_PER_SLOT * slots), input.bytes() / LARGEST_SPLIT);
        return chosen > 0 ? chosen : (int) Math.max(slots, toStaySmall);
    }

    /** The splits of each partition. If there are far more than the size calls for, as with many small files, they share one. */
    List<List<BoundedSource<?>>> split(BoundedSource<?> source, long bytes, PipelineOptions options) throws Exception {
        long wanted = chosen > 0 ? chosen : Math.max(slots, (bytes + LARGEST_SPLIT - 1) / LARGEST_SPLIT);
        List<? extends BoundedSource<?>> splits =
                source.split(bytes > 0 ? (bytes + wanted - 1) / wanted : LARGEST_SPLIT, options);
        int count = (int) Math.min(splits.size(), chosen > 0 ? chosen : MOST_PER_SLOT * wanted);
        List<List<BoundedSource<?>>> partitions = new ArrayList<>();
        for (int i = 0; i < splits.size(); i++) {
            if (i < count) {
                partitions.add(new ArrayList<>());
            }
            partitions.get(i % count).add(splits.get(i));
        }
        return partitions;
    }
}
