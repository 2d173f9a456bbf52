package io.dispatchery.client;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.job.Stage;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.plan.CallSite;
import io.dispatchery.client.plan.Cursor;
import io.dispatchery.client.plan.Fragment;
import io.dispatchery.client.plan.Node;
import io.dispatchery.client.plan.Operator;
import io.dispatchery.client.plan.Partition;
import io.dispatchery.client.plan.Planner;
import java.util.Iterator;
import java.util.List;

/**
 * Numbers the records of a dataset. They are stored with their counts, and not computed once to be counted and once
 * more to be numbered, so no number is skipped or doubled even if the steps before give other records each time.
 */
record Indexes<T>(Node<T> parent, String label) implements Node.Recipe<Pair<T, Long>> {
    private static final String STEP = "zipWithIndex";

    Indexes(Node<T> parent) {
        this(parent, CallSite.label(STEP));
    }

    @Override
    public List<Node<?>> parents() {
        return List.of(parent);
    }

    @Override
    public Fragment<Pair<T, Long>> plan(Planner planner) {
        Fragment<T> records = planner.fragment(parent);
        Stage stored = StoredRecords.writeUnlessStored(planner, records, STEP, label);
        Fragment<?> counts = Fragment.source("counts", records.operator(), 1, List.of(Stage.Input.allToAll(stored)));
        Stage offsets = Shuffles.stage(planner, counts, "offsets", new WriteOffsets(label));
        List<Stage.Input> inputs = List.of(Stage.Input.oneToOne(stored, 0), Stage.Input.allToAll(offsets));
        return Fragment.source(STEP, new Numbered<T>(label), stored.partitions(), inputs);
    }

    /** Writes the first index of each partition that has records, as the segment with that partition's number. */
    private record WriteOffsets(String step) implements LastStep.Output {
        @Override
        public void write(Partition partition) throws Exception {
            TaskContext context = partition.context();
            ByteSink encoded = new ByteSink();
            ByteSource counts = new ByteSource(context.input(0).read(StoredRecords.COUNT_SEGMENT));
            for (long offset = 0; counts.hasMore(); offset += counts.readVarLong()) {
                encoded.truncate(0);
                encoded.writeVarLong(offset);
                context.output().segment(counts.readCount()).write(encoded.array(), 0, encoded.size());
            }
        }
    }

    private record Numbered<T>(String label) implements Operator<Pair<T, Long>> {
        @Override
        public Iterator<Pair<T, Long>> pull(Partition partition) {
            Iterator<T> records = new StoredRecords.Read<T>(label).pull(partition);
            long first =
                    records.hasNext() ? new ByteSource(partition.input(1).read(partition.index())).readVarLong() : 0;
            return new Cursor<>() {
                private long next = first;

                @Override
                protected boolean advance() {
                    return records.hasNext() && found(new Pair<>(records.next(), next++));
                }
            };
        }
    }
}
