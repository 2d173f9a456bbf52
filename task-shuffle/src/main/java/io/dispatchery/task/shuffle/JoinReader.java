package io.dispatchery.task.shuffle;

import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.task.shuffle.spill.Entries;
import io.dispatchery.task.shuffle.spill.Group;
import io.dispatchery.task.shuffle.spill.Workspace;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a {@link HashPartition#join}. Each is decoded afresh, so no two share an object, and a key may have any
 * number of values on either side. A row has the left record's key if it has a left record, and null for the value of a
 * side that it lacks.
 */
public final class JoinReader<K, V, W> extends PairReader<K, V> {
    private final Workspace workspace;
    private final JoinType type;
    private final Entries left;
    private final GroupReader<K> right;

    /** Whether the left side stands at a record that has not been looked up. */
    private boolean leftWaits;

    private boolean leftEnded;

    /** The right records that are being given, and whether they match the current left record or none. */
    private @Nullable Group rights;

    private boolean matched;
    private int page;
    private ByteSource rightRecords = new ByteSource(new byte[0]);
    private @Nullable W rightValue;

    /** The right groups hold their keys too if the type gives rows that have no left record. */
    JoinReader(Workspace workspace, JoinType type, Entries left, GroupReader<K> right) {
        this.workspace = workspace;
        this.type = type;
        this.left = left;
        this.right = right;
    }

    @Override
    @SuppressWarnings("NullAway") // The value of a side that a row lacks is null.
    public boolean next() throws Exception {
        ByteSource leftRecord = null;
        K key = key();
        while (!rightRecords.hasMore()) {
            workspace.context().checkKilled();
            if (rights != null && page < rights.pages()) {
                rightRecords = rights.open(page++);
            } else if (nextUnmatchedRight()) {
                start(right.value(), false);
            } else if (leftEnded) {
                return false;
            } else {
                leftWaits = false;
                leftRecord = left.open();
                key = workspace.read(leftRecord);
                Group matches = right.seek(left.prefix(), key);
                start(type == JoinType.LEFT_ANTI ? null : matches, true);
                if (matches == null && type.keepsUnmatchedLeft()) {
                    rightValue = null;
                    return found(key, workspace.read(leftRecord));
                }
            }
        }
        K rightKey = type.keepsUnmatchedRight() ? workspace.read(rightRecords) : null;
        rightValue = workspace.read(rightRecords);
        if (!matched) {
            return found(rightKey, null);
        } else if (leftRecord == null) {
            leftRecord = left.open();
            key = workspace.read(leftRecord);
        }
        return found(key, workspace.read(leftRecord));
    }

    /** The value from the right side. {@link #value} is the one from the left. */
    @SuppressWarnings("NullAway") // Null is a value like any other.
    public W rightValue() {
        return rightValue;
    }

    /** Moves the left side on, and says whether a right key that comes before it has to be given alone. */
    private boolean nextUnmatchedRight() throws Exception {
        if (!leftWaits && !leftEnded) {
            leftWaits = left.next();
            leftEnded = !leftWaits;
        }
        return type.keepsUnmatchedRight() && (leftEnded ? right.next() : right.nextBelow(left.prefix()));
    }

    private void start(@Nullable Group group, boolean matchesLeft) {
        rights = group;
        matched = matchesLeft;
        page = 0;
    }
}
