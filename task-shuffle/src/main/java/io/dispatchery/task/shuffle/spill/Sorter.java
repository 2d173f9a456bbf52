package io.dispatchery.task.shuffle.spill;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** A stable sort of encoded records that start with their key. Only keys that share a prefix are decoded again. */
public final class Sorter {
    private final Workspace workspace;
    private final @Nullable SortOrder order;
    private final Reservation memory;
    private final Footprint footprint;
    private final Runs runs;
    private SortBuffer buffer = new SortBuffer();
    private boolean comparesTies;

    /** The first key chooses these for all runs. */
    private @Nullable ToLongFunction<@Nullable Object> prefixes;

    /** What the buffer's keys would take if all of them had to be decoded at once. */
    private long keyBytes;

    /** A sorter by this order, or with none by the prefixes that it is given. */
    public Sorter(Workspace workspace, @Nullable SortOrder order) {
        this.workspace = workspace;
        this.order = order;
        memory = new Reservation(workspace.context());
        footprint = new Footprint(workspace);
        runs = new Runs(workspace);
    }

    /** The prefix, under the sorter's order, of the key of the record that is added next. */
    public long prefixOfNext(@Nullable Object key) {
        requireNonNull(order).requireComparable(key);
        if (!order.isSettledByPrefix(key)) {
            comparesTies = true;
            keyBytes += footprint.of(key) + SortBuffer.BYTES_PER_TIE;
        }
        if (prefixes == null) {
            prefixes = order.bestPrefixesNear(key);
        }
        return prefixes.applyAsLong(key);
    }

    public void add(long prefix, byte[] bytes, int offset, int length) throws IOException {
        buffer.add(prefix, bytes, offset, length);
        if (!memory.covers(buffer.heapBytes() + keyBytes) || buffer.isFull()) {
            spill();
        }
    }

    /** Adds entries that are in order already, by way of the disk. They come before all that {@link #add} has not spilled. */
    public void addRun(Entries sorted) {
        runs.add(sorted);
    }

    /** Ends the adding. */
    public Entries sorted() throws IOException {
        if (!memory.leavesRoom()) {
            spill();
        }
        return runs.merge(takeBuffer(), ties());
    }

    /** Gives back the memory, once the sorted entries have been read. */
    public void release() {
        memory.release();
    }

    private void spill() {
        runs.add(takeBuffer());
        memory.release();
    }

    private Entries takeBuffer() {
        Entries entries = buffer.sort(ties(), workspace);
        buffer = new SortBuffer();
        keyBytes = 0;
        return entries;
    }

    private @Nullable SortOrder ties() {
        return comparesTies ? order : null;
    }
}
