package io.dispatchery.task.shuffle;

import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.api.task.TaskInput;
import io.dispatchery.task.shuffle.spill.Entries;
import io.dispatchery.task.shuffle.spill.Group;
import io.dispatchery.task.shuffle.spill.Workspace;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * An inner join of two segments that were written by {@link Shuffle#byHash} with one strategy. Each match is decoded
 * afresh, so no two share an object, and a key may have any number of values on either side.
 */
public final class JoinReader<K, V, W> extends PairReader<K, V> {
    private final Workspace workspace;
    private final GroupReader<K> rightGroups;
    private final Entries left;
    private @Nullable Group matches;
    private int page;
    private ByteSource rightValues = new ByteSource(new byte[0]);
    private @Nullable W rightValue;

    /** Consumes both segments, which it opens one after the other. */
    public JoinReader(
            TaskContext context,
            Serializer serializer,
            @Nullable KeyStrategy<? super K> strategy,
            TaskInput leftInput,
            TaskInput rightInput,
            int segment)
            throws IOException {
        workspace = new Workspace(context, serializer);
        Keys<K> keys = new Keys<>(strategy, serializer);
        HashAgreement agreement = new HashAgreement();
        rightGroups =
                new GroupReader<>(workspace, keys, new SegmentReader<>(workspace, rightInput.read(segment), agreement));
        left = new SegmentReader<K, V>(workspace, leftInput.read(segment), agreement).sortByHash(keys);
    }

    @Override
    public boolean next() throws Exception {
        ByteSource leftRecord = null;
        K key = key();
        while (!rightValues.hasMore()) {
            workspace.context().checkKilled();
            if (matches != null && page < matches.pages()) {
                rightValues = matches.open(page++);
            } else if (left.next()) {
                leftRecord = left.open();
                key = workspace.read(leftRecord);
                matches = rightGroups.seek(left.prefix(), key);
                page = 0;
            } else {
                return false;
            }
        }
        if (leftRecord == null) {
            leftRecord = left.open();
            key = workspace.read(leftRecord);
        }
        rightValue = workspace.read(rightValues);
        return found(key, workspace.read(leftRecord));
    }

    /** The value from the right side. {@link #value} is the one from the left. */
    @SuppressWarnings("NullAway") // Null is a value like any other.
    public W rightValue() {
        return rightValue;
    }
}
