package io.dispatchery.core.scheduler.graph;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.block.BlockId;
import io.dispatchery.core.block.Holder;
import io.dispatchery.core.block.Locations;
import io.dispatchery.core.block.LostInput;
import io.dispatchery.core.protocol.Ending;
import io.dispatchery.core.scheduler.cluster.ExecutorState;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The winning attempt of each partition of one stage, with all that it published: the only record of what is done.
 *
 * <p>A partition is <em>won</em> from a success until a rollback, and its checksum and accumulator updates stand for that
 * long. It is <em>present</em> while its block can be read too. The arrays reach only as far as the partitions that
 * were run, so a job that takes the first few of millions costs little. Only {@link StageGraph} changes what is done.
 */
public final class Ledger {
    private static final byte[] EMPTY_RESULT = {};
    private static final byte[][] NO_RESULTS = {};
    private static final long[] NO_LONGS = {};
    private static final ExecutorState[] NO_HOLDERS = {};

    private final long stageId;
    private final int partitions;
    private final boolean sharedStore;
    private final boolean isValue;
    private final BitSet won = new BitSet(0);
    private final BitSet present = new BitSet(0);
    private int presentCount;
    private int firstAbsent;

    /** An entry is zero unless the partition is won, and is a value or has had a block. */
    private long[] checksums = NO_LONGS;

    /** The attempt that wrote each block. */
    private long[] writers = NO_LONGS;

    private @Nullable ExecutorState[] holders = NO_HOLDERS;

    /** An entry is null if the partition is absent, or no job had asked for its result. */
    private byte[] @Nullable [] results = NO_RESULTS;

    private long resultBytes;
    private @Nullable Updates updates;
    private long movedBeforeAttempt;

    Ledger(long stageId, int partitions, boolean isValue, boolean sharedStore) {
        this.isValue = isValue;
        this.stageId = stageId;
        this.partitions = partitions;
        this.sharedStore = sharedStore;
    }

    /** Returns the partitions where the winners replace an output that was different. */
    List<Integer> publish(Winners winners) {
        int from = winners.from();
        int to = winners.to();
        Ending.Succeeded success = winners.success();
        long checksum = checksumOf(success, winners.firstResult());
        List<Integer> changed = List.of();
        for (int partition = from; partition < to && partition < won.length(); partition++) {
            if (won.get(partition)) {
                if (checksum(partition) != checksum) {
                    changed = changed.isEmpty() ? new ArrayList<>() : changed;
                    changed.add(partition);
                }
                forget(partition);
            }
        }
        won.set(from, to);
        present.set(from, to);
        presentCount += to - from;
        if (from == firstAbsent) {
            firstAbsent = present.nextClearBit(to);
        }
        if (success.hasResults()) {
            keepResults(success.results(), winners.firstResult(), from, to);
        }
        if (success.wroteBlock()) {
            keepBlock(from, winners.attemptId(), winners.executor());
        }
        if (checksum != 0) {
            checksums = checksums.length > from ? checksums : Arrays.copyOf(checksums, lengthFor(from + 1));
            checksums[from] = checksum;
        }
        if (!success.updates().isEmpty()) {
            updates = updates == null ? new Updates() : updates;
            updates.put(from, success.updates());
        }
        return changed;
    }

    /** Whether this success would replace an output of the partition that was different. */
    public boolean differs(int partition, Ending.Succeeded success, int resultIndex) {
        return won.get(partition) && checksum(partition) != checksumOf(success, resultIndex);
    }

    /** A value's result is part of its output. The two polynomials give 64 bits, as they do for a block. */
    private long checksumOf(Ending.Succeeded success, int resultIndex) {
        if (!isValue) {
            return success.checksum();
        }
        byte[] result = success.results()[resultIndex];
        CRC32C high = new CRC32C();
        CRC32 low = new CRC32();
        high.update(result, 0, result.length);
        low.update(result, 0, result.length);
        return success.checksum() ^ (high.getValue() << 32 | low.getValue());
    }

    /** Whether it is a value that the driver holds whole. */
    boolean isHeldValue() {
        return isValue && presentCount == 1 && holder(0) == null;
    }

    private void keepResults(byte[][] reported, int first, int from, int to) {
        if (results.length < to) {
            results = Arrays.copyOf(results, lengthFor(to));
        }
        for (int partition = from, next = first; partition < to; partition++) {
            byte[] result = reported[next++];
            results[partition] = result.length == 0 ? EMPTY_RESULT : result;
            resultBytes += result.length;
        }
    }

    private void keepBlock(int partition, long writer, ExecutorState holder) {
        if (holders.length <= partition) {
            int length = lengthFor(partition + 1);
            holders = Arrays.copyOf(holders, length);
            writers = Arrays.copyOf(writers, length);
        }
        writers[partition] = writer;
        holders[partition] = holder;
    }

    private int lengthFor(int least) {
        return Math.min(partitions, 2 * least + 16);
    }

    private long checksum(int partition) {
        return partition < checksums.length ? checksums[partition] : 0;
    }

    /** The partition's output can no longer be read. */
    void drop(int partition) {
        if (present.get(partition)) {
            present.clear(partition);
            presentCount--;
            firstAbsent = Math.min(firstAbsent, partition);
            if (hasResult(partition)) {
                resultBytes -= requireNonNull(results[partition]).length;
                results[partition] = null;
            }
            if (partition < holders.length) {
                holders[partition] = null;
            }
        }
    }

    void dropAll() {
        present.clear();
        presentCount = 0;
        firstAbsent = 0;
        resultBytes = 0;
        results = NO_RESULTS;
        holders = NO_HOLDERS;
        writers = NO_LONGS;
    }

    /** The partition, which is absent, was never computed as far as anyone may know. */
    void forget(int partition) {
        won.clear(partition);
        if (partition < checksums.length) {
            checksums[partition] = 0;
        }
        if (updates != null) {
            updates.remove(partition);
        }
    }

    void move(int partition, ExecutorState holder, long nextAttemptId) {
        holders[partition] = holder;
        movedBeforeAttempt = nextAttemptId;
    }

    public boolean isPresent(int partition) {
        return present.get(partition);
    }

    public boolean isWon(int partition) {
        return won.get(partition);
    }

    /** No partition from this one on is won. */
    public int wonBelow() {
        return won.length();
    }

    public int presentCount() {
        return presentCount;
    }

    /** Whether this many partitions, from the first, are present. */
    public boolean hasFirst(int count) {
        return firstAbsent >= count;
    }

    public boolean isComplete() {
        return presentCount == partitions;
    }

    /** The executor that has the partition's block, or null if there is no block. */
    public @Nullable ExecutorState holder(int partition) {
        return partition < holders.length ? holders[partition] : null;
    }

    /** The block of a partition that has one. */
    public BlockId block(int partition) {
        return new BlockId(stageId, writers[partition]);
    }

    /** Whether what that attempt could not read is still the partition's block, and was still in the same place. */
    public boolean isCurrent(LostInput lost, long readerId) {
        return holder(lost.partition()) != null
                && writers[lost.partition()] == lost.attemptId()
                && readerId >= movedBeforeAttempt;
    }

    public boolean hasResult(int partition) {
        return partition < results.length && results[partition] != null;
    }

    /** The results of this many partitions, from the first. */
    public List<byte[]> results(int count) {
        return Collections.unmodifiableList(Arrays.asList(Arrays.copyOf(results, count)));
    }

    /** The bytes that the driver holds for the stage: its results and its accumulator updates. */
    public long bytes() {
        return resultBytes + updateBytes();
    }

    public long updateBytes() {
        return updates == null ? 0 : updates.bytes();
    }

    /** Returns null if no winner has ever updated an accumulator. */
    @Nullable
    Updates updates() {
        return updates;
    }

    /** Where the outputs of these partitions are, all of which are present. */
    public Locations locate(int from, int to) {
        Map<ExecutorState, Integer> indexes = new HashMap<>();
        List<Holder> table = new ArrayList<>();
        int[] holderOf = new int[to - from];
        long[] attemptOf = new long[to - from];
        for (int partition = from; partition < to; partition++) {
            ExecutorState holder = holder(partition);
            if (holder == null) {
                holderOf[partition - from] = present.get(partition) ? Locations.EMPTY : Locations.MISSING;
                continue;
            }
            if (!sharedStore && indexes.putIfAbsent(holder, table.size()) == null) {
                table.add(holder.holder());
            }
            holderOf[partition - from] = sharedStore ? Locations.SHARED : requireNonNull(indexes.get(holder));
            attemptOf[partition - from] = writers[partition];
        }
        return new Locations(stageId, from, table, holderOf, attemptOf, isValue && hasResult(0) ? results[0] : null);
    }
}
