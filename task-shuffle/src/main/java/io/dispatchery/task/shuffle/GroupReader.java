package io.dispatchery.task.shuffle;

import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.task.shuffle.key.KeyOrder;
import io.dispatchery.task.shuffle.spill.Entries;
import io.dispatchery.task.shuffle.spill.Group;
import io.dispatchery.task.shuffle.spill.Groups;
import io.dispatchery.task.shuffle.spill.Workspace;
import java.io.IOException;
import java.util.List;

/** Collects the values of each key without decoding them, from records that are sorted by hash. */
final class GroupReader<K> extends SortedAggregator<K, Group> {
    private final Groups groups;
    private final boolean withKeys;

    /** @param withKeys whether each value keeps its own record's key before it */
    GroupReader(Workspace workspace, Keys<K> keys, Entries records, boolean withKeys) {
        super(records, keys, workspace);
        this.groups = new Groups(workspace);
        this.withKeys = withKeys;
    }

    /** The current key's values in this order. */
    <V> List<V> sortedValues(KeyOrder order) throws IOException {
        return groups.sorted(value(), order);
    }

    @Override
    Group first(Entries record, ByteSource value) throws IOException {
        return add(groups.create(), record, value);
    }

    @Override
    Group add(Group group, Entries record, ByteSource value) throws IOException {
        int start = withKeys ? record.offset() : value.position();
        group.add(record.bytes(), start, record.offset() + record.length() - start);
        return group;
    }

    @Override
    void forget() {
        groups.handOver();
    }
}
