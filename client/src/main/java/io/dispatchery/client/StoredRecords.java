package io.dispatchery.client;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.job.Stage;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.plan.Fragment;
import io.dispatchery.client.plan.Node;
import io.dispatchery.client.plan.Operator;
import io.dispatchery.client.plan.Partition;
import io.dispatchery.client.plan.Planner;
import io.dispatchery.task.shuffle.ShuffleMapTask;
import java.util.Iterator;
import java.util.List;

/** Stages that write each partition whole, as one segment of its block, and the operators that read such stages. */
final class StoredRecords {
    /** The segment that holds a partition's index and its number of records, unless it has none. */
    static final int COUNT_SEGMENT = 1;

    private static final int RECORDS_SEGMENT = 0;

    private StoredRecords() {}

    /** A stage that writes the fragment's records and their count. */
    static Stage write(Planner planner, Fragment<?> fragment, String step) {
        return Shuffles.stage(planner, fragment, step, new Write(fragment.operator()));
    }

    /** As {@link #write}, but a fragment that only reads such a stage, as that of a cache does, gives that stage. */
    static Stage writeUnlessStored(Planner planner, Fragment<?> fragment, String step) {
        return fragment.operator() instanceof Read ? fragment.inputs().get(0).stage() : write(planner, fragment, step);
    }

    static <T> Fragment<T> read(String name, Stage stage) {
        return Fragment.source(name, new Read<T>(), stage.partitions(), List.of(Stage.Input.oneToOne(stage, 0)));
    }

    /** Runs the fragment as a stage of its own, and reads that. */
    static <T> Fragment<T> store(Planner planner, Fragment<T> fragment) {
        return read("stored", write(planner, fragment, "store"));
    }

    /** Joins neighbouring partitions. The steps before it still run with all of theirs. */
    static <T> Node<T> coalesce(Node<T> parent, int partitions) {
        return Shuffles.node(partitions, List.of(parent), planner -> {
            Fragment<T> records = planner.fragment(parent);
            Stage stage = Shuffles.stage(planner, records, "coalesce", new WriteFor(records.operator(), partitions));
            return Fragment.source("coalesce", new ReadJoined<T>(), partitions, List.of(Stage.Input.allToAll(stage)));
        });
    }

    private static <T> Iterator<T> records(Partition partition, int segment) {
        ByteSource source = new ByteSource(partition.input(0).read(segment));
        return Records.iterator(source, partition.codec(), partition.context());
    }

    private record Write(Operator<?> records) implements ShuffleMapTask.Body {
        @Override
        public void write(TaskContext context, Serializer serializer) throws Exception {
            long count = Records.writeAll(
                    records, Partition.of(context, serializer), context.output().segment(RECORDS_SEGMENT));
            if (count > 0) {
                ByteSink note = new ByteSink();
                note.writeVarLong(context.partition());
                note.writeVarLong(count);
                context.output().segment(COUNT_SEGMENT).write(note.array(), 0, note.size());
            }
        }
    }

    /** Reads the partition that {@link #write} stored, from its fragment's first input. */
    record Read<T>() implements Operator<T> {
        @Override
        public Iterator<T> pull(Partition partition) {
            return records(partition, RECORDS_SEGMENT);
        }
    }

    /** Writes the partition for the one of these readers that it becomes a part of. */
    private record WriteFor(Operator<?> records, int readers) implements ShuffleMapTask.Body {
        @Override
        public void write(TaskContext context, Serializer serializer) throws Exception {
            int reader = (int) ((long) context.partition() * readers / context.partitions());
            var unused = Records.writeAll(
                    records, Partition.of(context, serializer), context.output().segment(reader));
        }
    }

    private record ReadJoined<T>() implements Operator<T> {
        @Override
        public Iterator<T> pull(Partition partition) {
            return records(partition, partition.index());
        }
    }
}
