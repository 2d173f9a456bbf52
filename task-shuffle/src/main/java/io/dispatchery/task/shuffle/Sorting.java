package io.dispatchery.task.shuffle;

import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.api.task.TaskInput;
import io.dispatchery.task.shuffle.key.KeyOrder;
import io.dispatchery.task.shuffle.spill.Entries;
import io.dispatchery.task.shuffle.spill.Sorter;
import io.dispatchery.task.shuffle.spill.Workspace;
import java.io.IOException;
import java.io.InputStream;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * A stable sort into ranges of keys. With more than one partition it takes two stages before the map stage: one that
 * runs {@link #sampler} over the same records, and one of a single partition that runs {@link #chooseBounds} on all
 * samples. The bounds are then the map stage's input number {@code boundsInput}.
 */
public record Sorting<K, V>(int partitions, Comparator<? super K> comparator, int boundsInput)
        implements Shuffle<K, V, V> {
    /** The order of strings by code point, which is that of their UTF-8 bytes. It sorts as fast as their own. */
    public static Comparator<String> codePointOrder() {
        return KeyOrder.CODE_POINTS;
    }

    /** The order in which a sort by this comparator puts keys: the natural one has null first. For one thread. */
    public static Comparator<Object> orderOf(Comparator<?> comparator) {
        return keyOrder(comparator);
    }

    @SuppressWarnings("unchecked") // An order is only given keys of its type.
    static KeyOrder keyOrder(Comparator<?> comparator) {
        if (comparator instanceof FieldOrder<?> order) {
            FieldOrder<@Nullable Object> byField = (FieldOrder<@Nullable Object>) order;
            return new KeyOrder(comparator, key -> firstPart(byField.firstField(key)), byField.isDescending());
        }
        return new KeyOrder(comparator, Sorting::firstPart);
    }

    private static @Nullable Object firstPart(@Nullable Object key) {
        return key instanceof OrderedByKey<?> composite ? firstPart(composite.key()) : key;
    }

    public Sampler<K> sampler(TaskContext context, Serializer serializer) {
        return new Sampler<>(new Workspace(context, serializer), partitions);
    }

    public void chooseBounds(TaskContext context, Serializer serializer, TaskInput samples) throws Exception {
        Workspace workspace = new Workspace(context, serializer);
        long totalWeight = Sampler.totalWeight(samples);
        Bounds.write(sort(workspace, Sampler.keys(samples)), totalWeight, partitions, workspace);
    }

    @Override
    public PairWriter<K, V> writer(TaskContext context, Serializer serializer) {
        Workspace workspace = new Workspace(context, serializer);
        return new PartitioningWriter<>(workspace, partitions) {
            private @Nullable Bounds bounds;

            @Override
            int partitionOf(K key) {
                if (partitions == 1) {
                    return 0;
                } else if (bounds == null) {
                    bounds = new Bounds(context.input(boundsInput), keyOrder(comparator), workspace);
                }
                return bounds.partitionOf(key);
            }
        };
    }

    @Override
    public PairReader<K, V> reader(TaskContext context, Serializer serializer, InputStream segment) throws IOException {
        return sort(new Workspace(context, serializer), segment);
    }

    private <T> PairReader<K, T> sort(Workspace workspace, InputStream segment) throws IOException {
        KeyOrder order = keyOrder(comparator);
        Sorter sorter = new Sorter(workspace, order);
        for (SegmentReader<K, T> input = new SegmentReader<>(workspace, segment); input.nextKey(); ) {
            input.copyTo(sorter, sorter.prefixOfNext(input.key()));
        }
        Entries sorted = sorter.sorted();
        return new PairReader<>() {
            @Override
            public boolean next() {
                workspace.context().checkKilled();
                if (!sorted.next()) {
                    return false;
                }
                ByteSource record = sorted.open();
                return found(workspace.read(record), workspace.read(record));
            }
        };
    }
}
