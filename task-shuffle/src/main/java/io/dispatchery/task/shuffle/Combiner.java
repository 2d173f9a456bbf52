package io.dispatchery.task.shuffle;

import io.dispatchery.task.shuffle.spill.Footprint;
import io.dispatchery.task.shuffle.spill.Reservation;
import io.dispatchery.task.shuffle.spill.Workspace;
import java.io.IOException;

/**
 * The map side of an aggregation. It folds values in a table while that pays: keys repeat often enough, and results stay
 * smaller than their values. If not, it lets a long stretch of records through, and then tries again with a larger table.
 */
final class Combiner<K, V, R> implements PairWriter<K, V> {
    private static final int FIRST_TRIAL = 1 << 14;
    private static final int MOST_BYPASSED_PER_ENTRY = 256;
    private static final int BYPASSED_PER_KEPT_VALUE = 64;

    /** A table whose few results grow is judged as soon as one with many small ones would be. */
    private static final int TRIAL_BYTES_PER_ENTRY = 512;

    private static final double PAYING_RECORDS_PER_ENTRY = 1.2;

    /** Usually less than an attempt's share, so that what is combined does not depend on the executor's load. */
    private final long budget = Runtime.getRuntime().maxMemory() / 16;

    private final Workspace workspace;
    private final Keys<K> keys;
    private final Aggregation<V, R> aggregation;
    private final int partitions;
    private final SegmentWriter segments;
    private final Reservation memory;
    private final Footprint footprint;
    private final GrowthProbe growth;
    private ResultTable<K, R> table;
    private long folded;
    private long trialSize = FIRST_TRIAL;
    private long toBypass;
    private boolean sendsValues;
    private boolean flushing;

    Combiner(Workspace workspace, Keys<K> keys, Aggregation<V, R> aggregation, int partitions) {
        this.workspace = workspace;
        this.keys = keys;
        this.aggregation = aggregation.forAttempt(workspace::capture);
        this.partitions = partitions;
        segments = new SegmentWriter(workspace, partitions);
        memory = new Reservation(workspace.context());
        footprint = new Footprint(workspace);
        growth = new GrowthProbe(footprint);
        table = new ResultTable<>(ResultTable.Side.MAP, keys, footprint);
    }

    @Override
    public void write(K key, V value) throws Exception {
        long hash = keys.hash(key);
        if (toBypass == 0) {
            fold(hash, key, workspace.capture(value));
            return;
        }
        toBypass--;
        if (sendsValues) {
            segments.writeUnfolded(Keys.partitionOf(hash, partitions), key, value);
        } else {
            segments.write(Keys.partitionOf(hash, partitions), key, aggregation.first(value));
        }
    }

    @Override
    public boolean failedOnLastRecord() {
        return !flushing;
    }

    @Override
    public void finish() throws IOException {
        flush();
        segments.writeHashings(keys.hashings());
        segments.finish();
    }

    private void fold(long hash, K key, V value) throws Exception {
        int slot = table.find(hash, key);
        if (slot < 0) {
            table.insert(~slot, hash, workspace.capture(key), aggregation.first(value));
        } else if (growth.isDue(folded)) {
            addAndProbe(slot, value);
        } else {
            table.update(slot, aggregation.add(table.result(slot), value), value);
        }
        folded++;
        boolean fits = table.bytes() <= budget && segments.makeRoom(memory, table.bytes());
        if (!fits || table.size() == trialSize || table.bytes() >= trialSize * TRIAL_BYTES_PER_ENTRY) {
            flushOrGrow(fits);
        }
    }

    private void addAndProbe(int slot, V value) throws Exception {
        growth.before(table.result(slot), value);
        R result = aggregation.add(table.result(slot), value);
        table.update(slot, result, value);
        growth.after(result, folded);
    }

    private void flushOrGrow(boolean fits) throws IOException {
        sendsValues = growth.resultsKeepValues();
        if (sendsValues) {
            toBypass = BYPASSED_PER_KEPT_VALUE * folded;
        } else if (aggregation.isCheapToStart() && folded < PAYING_RECORDS_PER_ENTRY * table.size()) {
            // So few repeats suggest about size² / (2 * repeats) keys. Let through four records for each.
            long size = table.size();
            toBypass = size * Math.min(MOST_BYPASSED_PER_ENTRY, 2 * size / (folded - size + 1));
        }
        if (fits) {
            trialSize *= 4;
        }
        if (!fits || toBypass > 0) {
            flush();
        }
    }

    private void flush() throws IOException {
        flushing = true;
        for (int slot : table.slots()) {
            segments.write(Keys.partitionOf(table.hash(slot), partitions), table.key(slot), table.result(slot));
        }
        table = new ResultTable<>(ResultTable.Side.MAP, keys, footprint);
        folded = 0;
        growth.reset();
        memory.release();
        flushing = false;
    }
}
