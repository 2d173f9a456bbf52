package io.dispatchery.client;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.job.Driver;
import io.dispatchery.api.job.Lease;
import io.dispatchery.api.job.Stage;
import io.dispatchery.api.metrics.Metric;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.plan.Fragment;
import io.dispatchery.client.plan.Node;
import io.dispatchery.client.plan.Operator;
import io.dispatchery.client.plan.Partition;
import io.dispatchery.client.plan.Planner;
import io.dispatchery.client.plan.Snapshot;
import io.dispatchery.task.shuffle.ShuffleMapTask;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/**
 * The cached datasets of a cluster. A cache is a retained stage that writes each partition as one segment, so core
 * places its readers, spills it, and computes again what is lost.
 */
final class Caches {
    private static final int SEGMENT = 0;
    private static final int BATCH_BYTES = 32 << 10;

    private final Driver driver;
    private final Map<Node<?>, Lease> leases = new HashMap<>();

    Caches(Driver driver) {
        this.driver = driver;
    }

    /** The stage that writes a cache, the loader of its classes, and what went into it. */
    record Writer(Stage stage, ClassLoader loader, Snapshot.Parts parts) {}

    static Writer plan(Node<?> node, Planner planner) {
        Snapshot.Parts parts = planner.forSnapshot();
        Fragment<?> fragment = planner.fragment(node);
        byte[] payload = ShuffleMapTask.payload(new Write(fragment.operator()), planner.serializer());
        Stage bare = Stage.of(ShuffleMapTask.KIND, payload, fragment.partitions());
        return new Writer(planner.stage(fragment, "cache", bare), planner.loader(), parts);
    }

    synchronized <T> void add(Node<T> node, Supplier<Writer> plan) {
        if (leases.containsKey(node)) {
            return;
        }
        Writer writer = plan.get();
        Stage stage = writer.stage();
        leases.put(node, driver.retain(stage, writer.loader()));
        Fragment<T> reading =
                Fragment.source("cached", new Read<T>(), stage.partitions(), List.of(Stage.Input.oneToOne(stage, 0)));
        Snapshot.take(node, new Node.Stored<>(reading, writer.loader(), Set.of()), writer.parts(), driver);
    }

    synchronized void remove(Node<?> node) {
        Lease lease = leases.remove(node);
        if (lease != null) {
            node.dropSnapshot();
            lease.close();
        }
    }

    private record Write(Operator<?> records) implements ShuffleMapTask.Body {
        @Override
        public void write(TaskContext context, Serializer serializer) throws Exception {
            OutputStream segment = context.output().segment(SEGMENT);
            ByteSink batch = new ByteSink();
            long[] count = {0};
            try (Serializer.Codec codec = serializer.codec()) {
                Records.Writer writer = new Records.Writer(codec);
                records.push(Partition.of(context, serializer), record -> {
                    writer.write(record, batch);
                    count[0]++;
                    if (batch.size() >= BATCH_BYTES) {
                        segment.write(batch.array(), 0, batch.size());
                        batch.truncate(0);
                    }
                });
            }
            segment.write(batch.array(), 0, batch.size());
            context.metrics().add(Metric.RECORDS_OUT, count[0]);
        }
    }

    private record Read<T>() implements Operator<T> {
        @Override
        public Iterator<T> pull(Partition partition) {
            ByteSource source = new ByteSource(partition.input(0).read(SEGMENT));
            return Records.iterator(source, partition.codec(), partition.context());
        }
    }
}
