package io.dispatchery.client;

import static io.dispatchery.client.plan.Size.LARGEST_PARTITION;
import static io.dispatchery.client.plan.Size.SMALLEST_PARTITION;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.rpc.RpcEnv;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.function.SerializableCallable;
import io.dispatchery.client.io.RecordReader;
import io.dispatchery.client.plan.Blob;
import io.dispatchery.client.plan.CallSite;
import io.dispatchery.client.plan.Fragment;
import io.dispatchery.client.plan.Node;
import io.dispatchery.client.plan.Planner;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;

/** The splits of a source, packed into partitions. Each partition's splits are its argument. */
final class SourcePlan<T> implements Node.Recipe<T> {
    /** Stands for a number of partitions that follows the cluster and the data. */
    static final int AUTOMATIC = 0;

    private final String name;
    private final String label;
    private final List<List<Source.Split<T>>> partitions;

    private SourcePlan(String name, List<List<Source.Split<T>>> partitions) {
        this.name = name;
        this.label = CallSite.label(name);
        this.partitions = partitions;
    }

    /** Lists the source now, for at most this many partitions. */
    static <T> Node<T> list(Source<T> source, Session session, int mostPartitions) {
        Listing listing = new Listing(session, session.driver().parallelism(), mostPartitions);
        List<Source.Split<T>> splits;
        try {
            splits = List.copyOf(source.splits(listing));
        } catch (Exception e) {
            throw Writing.unchecked("cannot list the splits of " + source.name(), e);
        }
        List<List<Source.Split<T>>> partitions = pack(splits, listing);
        long bytes = 0;
        for (Source.Split<T> split : splits) {
            bytes += Math.max(0, split.size());
        }
        return new Node<>(partitions.size(), new SourcePlan<>(source.name(), partitions)).withBytes(bytes);
    }

    /** Lays the splits end to end, cuts that line into equal shares, and puts each split where its middle is. */
    private static <T> List<List<Source.Split<T>>> pack(List<Source.Split<T>> splits, Listing listing) {
        long total = 0;
        boolean sized = true;
        for (Source.Split<T> split : splits) {
            sized &= split.size() >= 0;
            total += split.size();
        }
        long count = listing.mostPartitions == AUTOMATIC ? splits.size() : listing.mostPartitions;
        long share = sized ? listing.splitSize(total) : 1;
        List<List<Source.Split<T>>> partitions = new ArrayList<>();
        long before = 0;
        long last = -1;
        for (Source.Split<T> split : splits) {
            long size = sized ? split.size() : 1;
            long index = sized ? Math.min(before + size / 2, total - 1) / share : before * count / splits.size();
            if (partitions.isEmpty() || index > last) {
                partitions.add(new ArrayList<>());
                last = index;
            }
            partitions.get(partitions.size() - 1).add(split);
            before += size;
        }
        return partitions;
    }

    @Override
    public Fragment<T> plan(Planner planner) {
        List<Blob> arguments = new ArrayList<>(partitions.size());
        for (List<Source.Split<T>> splits : partitions) {
            ByteSink argument = new ByteSink();
            argument.writeBytes(planner.serializer().serialize(splits));
            arguments.add(new Blob(argument.toByteArray(), hostsOfLargest(splits)));
        }
        return Fragment.ofBlobs(name, new ReadSplits<T>(label), arguments);
    }

    private List<String> hostsOfLargest(List<Source.Split<T>> splits) {
        Source.Split<T> largest = splits.get(0);
        for (Source.Split<T> split : splits) {
            largest = split.size() > largest.size() ? split : largest;
        }
        return List.copyOf(largest.preferredHosts());
    }

    private record Listing(Session session, int slots, int mostPartitions) implements Source.Context {
        /** Enough partitions to keep the slots busy, and none so small that it is not worth a task. */
        @Override
        public long splitSize(long totalSize) {
            long toFillSlots = Math.max(1, Math.min(slots, totalSize / SMALLEST_PARTITION));
            long toStaySmall = (totalSize + LARGEST_PARTITION - 1) / LARGEST_PARTITION;
            long count = mostPartitions == AUTOMATIC ? Math.max(toFillSlots, toStaySmall) : mostPartitions;
            return Math.max(1, (totalSize + count - 1) / count);
        }

        @Override
        public <R> List<R> runAll(List<? extends SerializableCallable<R>> tasks) {
            List<List<Source.Split<R>>> calls = new ArrayList<>();
            for (SerializableCallable<R> task : tasks) {
                calls.add(List.of(new Call<>(task)));
            }
            Node<R> node = new Node<>(calls.size(), new SourcePlan<>("scan", calls));
            List<R> results = new Dataset<>(session, node, JobOptions.defaults()).collect();
            if (results.size() != tasks.size()) {
                throw new DispatcheryException("a task that a source runs while it lists its splits returned null");
            }
            return results;
        }

        @Override
        public RpcEnv rpc() {
            return session.driver().rpc();
        }

        @Override
        public ClassLoader classLoader() {
            return session.driver().jobClassLoader();
        }
    }

    /** A split whose one record is the result of a task. */
    private record Call<R>(SerializableCallable<R> task) implements Source.Split<R> {
        @Override
        public RecordReader<R> open(TaskContext context) throws Exception {
            Iterator<R> result = Collections.singleton(task.call()).iterator();
            return () -> result.hasNext() ? result.next() : null;
        }
    }
}
