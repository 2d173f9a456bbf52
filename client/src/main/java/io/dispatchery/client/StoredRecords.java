package io.dispatchery.client;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.job.Stage;
import io.dispatchery.api.task.DecodedSegment;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.plan.CallSite;
import io.dispatchery.client.plan.Fragment;
import io.dispatchery.client.plan.Node;
import io.dispatchery.client.plan.Operator;
import io.dispatchery.client.plan.Partition;
import io.dispatchery.client.plan.Planner;
import io.dispatchery.client.plan.Receiver;
import java.io.InputStream;
import java.util.Iterator;
import java.util.List;

/** Stages that write each partition whole, as one segment of its block, and the operators that read such stages. */
final class StoredRecords {
    /** The segment that holds a partition's index and its number of records, unless it has none. */
    static final int COUNT_SEGMENT = 1;

    private static final int RECORDS_SEGMENT = 0;

    private StoredRecords() {}

    /** A stage that writes the fragment's records and their count. */
    static Stage write(Planner planner, Fragment<?> fragment, String step, String label) {
        return Shuffles.stage(planner, fragment, step, new Write(label, fragment.operator(), false));
    }

    /** As {@link #write}, for records that are read again and again, and so are kept decoded too. */
    static Stage writeCache(Planner planner, Fragment<?> fragment, String label) {
        return Shuffles.stage(planner, fragment, "cache", new Write(label, fragment.operator(), true));
    }

    static <T> Fragment<T> readCache(Stage stage) {
        return read("cached", new ReadCache<>(), stage);
    }

    /** As {@link #write}, but a fragment that only reads such a stage, as that of a cache does, gives that stage. */
    static Stage writeUnlessStored(Planner planner, Fragment<?> fragment, String step, String label) {
        return fragment.operator() instanceof Read || fragment.operator() instanceof ReadCache
                ? fragment.inputs().get(0).stage()
                : write(planner, fragment, step, label);
    }

    private static <T> Fragment<T> read(String name, Operator<T> reader, Stage stage) {
        return Fragment.source(name, reader, stage.partitions(), List.of(Stage.Input.oneToOne(stage, 0)));
    }

    /** Runs the fragment as a stage of its own, and reads that. */
    static <T> Fragment<T> store(Planner planner, Fragment<T> fragment) {
        return read("stored", new Read<>("a side of union"), write(planner, fragment, "store", "union"));
    }

    /** Joins neighbouring partitions. The steps before it still run with all of theirs. */
    static <T> Node<T> coalesce(Node<T> parent, int partitions) {
        String label = CallSite.label("coalesce");
        return Shuffles.node(partitions, List.of(parent), planner -> {
            Fragment<T> records = planner.fragment(parent);
            Stage stage =
                    Shuffles.stage(planner, records, "coalesce", new WriteFor(label, records.operator(), partitions));
            return Fragment.source(
                    "coalesce",
                    new ReadJoined<T>(label, stage.partitions(), partitions),
                    partitions,
                    List.of(Stage.Input.allToAll(stage)));
        });
    }

    private record Write(String step, Operator<?> records, boolean isCache) implements LastStep.Output {
        @Override
        public void write(Partition partition) throws Exception {
            TaskContext context = partition.context();
            DecodedSegment decoded = isCache ? context.decodedOutput(RECORDS_SEGMENT) : DecodedSegment.NONE;
            long count = Records.writeAll(records, partition, context.output().segment(RECORDS_SEGMENT), decoded);
            if (count > 0) {
                ByteSink note = new ByteSink();
                note.writeVarLong(context.partition());
                note.writeVarLong(count);
                context.output().segment(COUNT_SEGMENT).write(note.array(), 0, note.size());
            }
        }
    }

    /** Reads the partition that {@link #write} stored, from its fragment's first input. */
    record Read<T>(String label) implements Operator<T> {
        @Override
        public Iterator<T> pull(Partition partition) {
            return Records.iterator(label, new ByteSource(partition.input(0).read(RECORDS_SEGMENT)), partition);
        }
    }

    private record ReadCache<T>() implements Operator<T> {
        @Override
        public CachedRecords<T> pull(Partition partition) {
            return new CachedRecords<>(partition, RECORDS_SEGMENT);
        }

        @Override
        public void push(Partition partition, Receiver<? super T> sink) throws Exception {
            pull(partition).pushAll(sink);
        }
    }

    /** Writes the partition for the one of these readers that it becomes a part of. */
    private record WriteFor(String step, Operator<?> records, int readers) implements LastStep.Output {
        @Override
        public void write(Partition partition) throws Exception {
            TaskContext context = partition.context();
            int reader = (int) ((long) context.partition() * readers / context.partitions());
            var unused = Records.writeAll(records, partition, context.output().segment(reader));
        }
    }

    private record ReadJoined<T>(String label, int writers, int readers) implements Operator<T> {
        @Override
        public Iterator<T> pull(Partition partition) {
            int reader = partition.index();
            InputStream joined = partition.input(0).read(reader, firstWriter(reader), firstWriter(reader + 1));
            return Records.iterator(label, new ByteSource(joined), partition);
        }

        /** The first partition that {@link WriteFor} gives to this reader. */
        private int firstWriter(int reader) {
            return (int) (((long) reader * writers + readers - 1) / readers);
        }
    }
}
