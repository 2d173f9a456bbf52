package io.dispatchery.task.shuffle;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.task.shuffle.spill.Entries;
import io.dispatchery.task.shuffle.spill.Footprint;
import io.dispatchery.task.shuffle.spill.PrefixSort;
import io.dispatchery.task.shuffle.spill.Reservation;
import io.dispatchery.task.shuffle.spill.Sorter;
import io.dispatchery.task.shuffle.spill.Workspace;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/**
 * The reduce side of an aggregation. It merges partial results in a table. Once values arrive that a {@link Combiner} found not
 * worth folding, it sorts the rest as bytes, and makes one key's result at a time. Keys come out in the order of their hashes
 * either way, and whether or not it spills.
 */
final class Aggregator<K, V, R> {
    private static final int BATCH = 32;
    private static final int BATCH_BYTES = 16 << 10;

    private final Workspace workspace;
    private final Keys<K> rules;
    private final Aggregation<V, R> aggregation;
    private final Footprint footprint;
    private final Reservation memory;
    private final long[] hashes = new long[BATCH];
    private final Object[] keys = new Object[BATCH];
    private final Object[] results = new Object[BATCH];
    private ResultTable<K, R> table;

    /** Has what came before the table's entries. It is made on first use. */
    private @Nullable Sorter sorter;

    /** Whether the last batch ended before a record that is a value, and not a result. */
    private boolean atValue;

    Aggregator(Workspace workspace, Keys<K> rules, Aggregation<V, R> aggregation) {
        this.workspace = workspace;
        this.rules = rules;
        this.aggregation = aggregation.forAttempt(workspace::capture);
        footprint = new Footprint(workspace);
        memory = new Reservation(workspace.context());
        table = new ResultTable<>(ResultTable.Side.REDUCE, rules, footprint);
    }

    /** Consumes what the map side wrote. */
    PairReader<K, R> read(InputStream segment) throws Exception {
        SegmentReader<K, R> input = new SegmentReader<>(workspace, segment);
        for (int count = readBatch(input); count > 0; count = atValue ? 0 : readBatch(input)) {
            table.prefetch(hashes, count);
            mergeBatch(count);
            if (!memory.covers(table.bytes())) {
                spill();
            }
        }
        return atValue ? sortRest(input) : results();
    }

    @SuppressWarnings("unchecked") // The input stands at a value.
    private PairReader<K, R> sortRest(SegmentReader<K, R> input) throws Exception {
        add(rules.hash(input.key()), input.key(), (V) input.value());
        Sorter rest = sorter();
        for (Entries entry = new Sorted<>(table, workspace.context()).encoded(workspace); entry.next(); ) {
            rest.add(entry.prefix(), entry.bytes(), entry.offset(), entry.length());
        }
        clearTable();
        while (input.nextKey()) {
            input.copyTo(rest, ResultTable.stored(rules.hash(input.key())));
        }
        return new SortedFolding<>(rest.sorted(), rules, workspace, aggregation);
    }

    /** Captures a value that no map side has seen. */
    void add(long hash, K key, V value) throws Exception {
        V captured = workspace.capture(value);
        int slot = table.find(hash, key);
        if (slot >= 0) {
            table.update(slot, aggregation.add(table.result(slot), captured), captured);
        } else {
            table.insert(~slot, hash, workspace.capture(key), aggregation.first(captured));
        }
        if (!memory.covers(table.bytes())) {
            spill();
        }
    }

    /** Ends the adding. */
    PairReader<K, R> results() throws IOException {
        if (sorter == null && memory.leavesRoom()) {
            return new Sorted<>(table, workspace.context());
        }
        spill();
        return new SortedFolding<>(sorter().sorted(), rules, workspace, aggregation);
    }

    private int readBatch(SegmentReader<K, R> input) {
        int count = 0;
        long bytes = 0;
        for (; count < BATCH && bytes < BATCH_BYTES && input.next(); bytes += input.length()) {
            if (input.takeUnfoldedMark()) {
                atValue = true;
                break;
            }
            hashes[count] = rules.hash(input.key());
            keys[count] = input.key();
            results[count++] = input.value();
        }
        if (bytes >= BATCH_BYTES) {
            table.expect(bytes);
        }
        return count;
    }

    @SuppressWarnings("unchecked") // The batch was read with these types.
    private void mergeBatch(int count) throws Exception {
        for (int i = 0; i < count; i++) {
            int slot = table.find(hashes[i], (K) keys[i]);
            if (slot >= 0) {
                table.update(slot, aggregation.merge(table.result(slot), (R) results[i]), results[i]);
            } else {
                table.insert(~slot, hashes[i], (K) keys[i], (R) results[i]);
            }
        }
    }

    private void spill() {
        sorter().addRun(new Sorted<>(table, workspace.context()).encoded(workspace));
        clearTable();
    }

    private Sorter sorter() {
        if (sorter == null) {
            sorter = new Sorter(workspace, null);
        }
        return sorter;
    }

    private void clearTable() {
        table = new ResultTable<>(ResultTable.Side.REDUCE, rules, footprint);
        memory.release();
    }

    /** A table's entries in the order of their hashes. */
    private static final class Sorted<K, R> extends PairReader<K, R> {
        private final ResultTable<K, R> table;
        private final TaskContext context;
        private final int[] slots;
        private final long[] hashes;
        private int position;

        Sorted(ResultTable<K, R> table, TaskContext context) {
            this.table = table;
            this.context = context;
            slots = table.slots();
            hashes = new long[slots.length];
            for (int i = 0; i < slots.length; i++) {
                hashes[i] = table.hash(slots[i]);
            }
            PrefixSort.sort(hashes, slots, slots.length);
        }

        @Override
        public boolean next() {
            context.checkKilled();
            if (position % BATCH == 0) {
                table.prefetchSlots(slots, position, Math.min(slots.length, position + BATCH));
            }
            return position < slots.length && found(table.key(slots[position]), table.result(slots[position++]));
        }

        Entries encoded(Workspace workspace) {
            ByteSink sink = new ByteSink();
            return new Entries() {
                @Override
                public boolean next() {
                    if (!Sorted.this.next()) {
                        return false;
                    }
                    sink.truncate(0);
                    workspace.write(key(), sink);
                    workspace.write(value(), sink);
                    return found(hashes[position - 1], sink.array(), 0, sink.size());
                }
            };
        }
    }
}
