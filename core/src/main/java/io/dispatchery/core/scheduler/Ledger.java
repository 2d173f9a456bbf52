package io.dispatchery.core.scheduler;

import io.dispatchery.api.block.BlockId;
import io.dispatchery.api.job.JobResult;
import io.dispatchery.core.block.Holder;
import io.dispatchery.core.block.Locations;
import io.dispatchery.core.protocol.Ending;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The winning attempt of each partition of one stage, with all that it published: the only record of what is done.
 *
 * <p>A partition is <em>won</em> from a success until a rollback, and its checksum and accumulator updates stand for that
 * long. It is <em>present</em> while its block and result can be read too.
 */
final class Ledger {
    private final long stageId;
    private final boolean sharedStore;
    private final BitSet won = new BitSet();
    private final BitSet present = new BitSet();
    /** Of those that wrote a block. */
    private final long[] attempts;

    /** Zero unless the partition is won, and has or had a block. */
    private final long[] checksums;

    private final @Nullable ExecutorData[] holders;
    private final byte[][] results;
    private final Map<Integer, List<JobResult.Update>> updates = new TreeMap<>();

    /** The announced lengths of results that have not arrived, by partition. */
    private final Map<Integer, Long> claims = new HashMap<>();

    private long claimedBytes;
    private int presentCount;
    private long resultBytes;
    private long updateBytes;
    private @Nullable Locations locations;

    /** Executors that have the current locations. */
    private final Set<ExecutorData> informed = new HashSet<>();

    /** Executors that have blocks or any locations of this stage. */
    final Set<ExecutorData> involved = new LinkedHashSet<>();

    /** Outputs that were lost while a job used the stage. */
    final Map<Integer, Loss> losses = new TreeMap<>();

    /** Consumers with a lower id were given locations from before a block moved. */
    long movedBeforeAttempt;

    Ledger(long stageId, int partitions, boolean sharedStore) {
        this.stageId = stageId;
        this.sharedStore = sharedStore;
        this.attempts = new long[partitions];
        this.checksums = new long[partitions];
        this.holders = new ExecutorData[partitions];
        this.results = new byte[partitions][];
    }

    /**
     * Publishes a success, whose results from {@code firstResult} on are the winner's. Returns the partitions where it
     * replaces an output that was different.
     */
    List<Integer> publish(Attempt winner, Ending.Succeeded success, int firstResult) {
        int from = winner.partition;
        int to = winner.end();
        List<Integer> changed = List.of();
        BitSet again = won.get(from, to);
        if (!again.isEmpty()) {
            again.stream().forEach(offset -> removeUpdates(from + offset));
            changed = again.stream()
                    .mapToObj(offset -> from + offset)
                    .filter(partition -> checksums[partition] != success.checksum())
                    .toList();
            Arrays.fill(checksums, from, to, 0);
        }
        won.set(from, to);
        present.set(from, to);
        presentCount += winner.count;
        resultBytes += keep(success.results(), firstResult, from, to);
        if (success.wroteBlock()) {
            attempts[from] = winner.id;
            checksums[from] = success.checksum();
            holders[from] = winner.executor;
            involved.add(winner.executor);
        }
        if (!success.updates().isEmpty()) {
            updates.put(from, success.updates());
            updateBytes += bytesOf(success.updates());
        }
        locations = null;
        return changed;
    }

    /** Returns how many bytes they have. */
    private long keep(byte[][] reported, int first, int from, int to) {
        long bytes = 0;
        for (int partition = from, next = first; partition < to; partition++) {
            byte[] result = reported[next++];
            results[partition] = result;
            bytes += result.length;
        }
        return bytes;
    }

    /** Returns the bytes of all results that have arrived or were announced. Twins share one claim. */
    long claim(int partition, long bytes) {
        withdrawClaims(partition, partition + 1);
        claims.put(partition, bytes);
        claimedBytes += bytes;
        return resultBytes() + claimedBytes;
    }

    void withdrawClaims(int from, int to) {
        for (int partition = from; partition < to && !claims.isEmpty(); partition++) {
            Long bytes = claims.remove(partition);
            claimedBytes -= bytes == null ? 0 : bytes;
        }
    }

    /** The output can no longer be read. */
    void drop(int partition) {
        if (present.get(partition)) {
            present.clear(partition);
            presentCount--;
            resultBytes -= results[partition].length;
            results[partition] = null;
            holders[partition] = null;
            locations = null;
        }
    }

    void dropAll() {
        present.clear();
        presentCount = 0;
        resultBytes = 0;
        Arrays.fill(results, null);
        Arrays.fill(holders, null);
        locations = null;
        informed.clear();
        involved.clear();
    }

    /** The partition was never computed, as far as anyone may know. */
    void forget(int partition) {
        drop(partition);
        won.clear(partition);
        checksums[partition] = 0;
        removeUpdates(partition);
    }

    private void removeUpdates(int partition) {
        List<JobResult.Update> removed = updates.remove(partition);
        if (removed != null) {
            updateBytes -= bytesOf(removed);
        }
    }

    private static long bytesOf(List<JobResult.Update> updates) {
        long bytes = 0;
        for (JobResult.Update update : updates) {
            bytes += update.value().length;
        }
        return bytes;
    }

    void move(int partition, ExecutorData holder, long nextAttemptId) {
        holders[partition] = holder;
        involved.add(holder);
        movedBeforeAttempt = nextAttemptId;
        locations = null;
    }

    /** Not to be changed. */
    BitSet won() {
        return won;
    }

    /** Not to be changed. */
    BitSet present() {
        return present;
    }

    boolean hasFirst(int count) {
        return presentCount >= count && present.nextClearBit(0) >= count;
    }

    int presentCount() {
        return presentCount;
    }

    boolean isShared() {
        return sharedStore;
    }

    /** The executor that has the partition's block, or null if there is no block. */
    @Nullable
    ExecutorData holder(int partition) {
        return holders[partition];
    }

    /** The partitions whose blocks are with an executor that passes the test. */
    IntStream heldBy(Predicate<ExecutorData> test) {
        if (involved.stream().noneMatch(test)) {
            return IntStream.empty();
        }
        return IntStream.range(0, holders.length).filter(partition -> {
            ExecutorData holder = holders[partition];
            return holder != null && test.test(holder);
        });
    }

    BlockId block(int partition) {
        return new BlockId(stageId, attempts[partition]);
    }

    /** Accumulator updates count too, since the driver holds them as well. */
    long resultBytes() {
        return resultBytes + updateBytes;
    }

    List<byte[]> results(int count) {
        return Collections.unmodifiableList(Arrays.asList(Arrays.copyOf(results, count)));
    }

    boolean hasUpdates() {
        return !updates.isEmpty();
    }

    List<JobResult.Update> updates() {
        return updates.values().stream().flatMap(List::stream).toList();
    }

    /** The locations, if the executor does not have the current ones yet. */
    @Nullable
    Locations newsFor(ExecutorData executor) {
        if (locations == null) {
            locations = locate();
            informed.clear();
        }
        if (!informed.add(executor)) {
            return null;
        }
        involved.add(executor);
        return locations;
    }

    private Locations locate() {
        Map<ExecutorData, Integer> indexes = new HashMap<>();
        List<Holder> table = new ArrayList<>();
        int[] holderOf = new int[holders.length];
        for (int partition = 0; partition < holders.length; partition++) {
            ExecutorData holder = holders[partition];
            if (holder == null) {
                holderOf[partition] = present.get(partition) ? Locations.EMPTY : Locations.MISSING;
            } else if (sharedStore) {
                holderOf[partition] = Locations.SHARED;
            } else {
                holderOf[partition] = indexes.computeIfAbsent(holder, executor -> {
                    table.add(executor.holder());
                    return table.size() - 1;
                });
            }
        }
        return new Locations(stageId, table, holderOf, attempts.clone());
    }
}
