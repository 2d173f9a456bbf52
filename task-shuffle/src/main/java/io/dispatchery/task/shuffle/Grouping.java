package io.dispatchery.task.shuffle;

import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.task.shuffle.spill.Workspace;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gives each key with the list of its values. */
record Grouping<K, V>(int partitions, @Nullable KeyStrategy<? super K> strategy) implements Shuffle<K, V, List<V>> {
    @Override
    public PairWriter<K, V> writer(TaskContext context, Serializer serializer) {
        return new Moving.ByHash<K, V>(partitions, strategy).writer(context, serializer);
    }

    @Override
    public PairReader<K, List<V>> reader(TaskContext context, Serializer serializer, InputStream segment)
            throws IOException {
        Workspace workspace = new Workspace(context, serializer);
        GroupReader<K> groups =
                new GroupReader<>(workspace, new Keys<>(strategy, serializer), new SegmentReader<>(workspace, segment));
        return new PairReader<>() {
            @Override
            public boolean next() throws Exception {
                return groups.next() && found(groups.key(), groups.value().toList());
            }
        };
    }
}
