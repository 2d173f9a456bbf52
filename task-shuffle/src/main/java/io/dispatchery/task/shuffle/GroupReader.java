package io.dispatchery.task.shuffle;

import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.task.shuffle.spill.Entries;
import io.dispatchery.task.shuffle.spill.Group;
import io.dispatchery.task.shuffle.spill.Groups;
import io.dispatchery.task.shuffle.spill.Workspace;
import java.io.IOException;

/** Sorts a segment by hash, and collects the values of each key without decoding them. */
final class GroupReader<K> extends Folder<K, Group> {
    private final Groups groups;

    GroupReader(Workspace workspace, Keys<K> keys, SegmentReader<K, ?> segment) throws IOException {
        super(segment.sortByHash(keys), keys, workspace);
        groups = new Groups(workspace);
    }

    @Override
    Group first(Entries record, ByteSource value) throws IOException {
        return add(groups.create(), record, value);
    }

    @Override
    Group add(Group group, Entries record, ByteSource value) throws IOException {
        group.add(record.bytes(), value.position(), record.offset() + record.length() - value.position());
        return group;
    }

    @Override
    void forget() {
        groups.handOver();
    }
}
