package io.dispatchery.client;

import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.job.JobFailedException;
import io.dispatchery.api.plugin.DaemonThreads;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.client.plan.Receiver;
import java.lang.ref.SoftReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** The records that the partitions of a job sent to the driver, still encoded. */
final class Results<T> {
    private static final int BYTES_PER_THREAD = 1 << 20;
    private static final int WATCHED_FROM_BYTES = 256 << 10;
    private static final int RESERVE_BYTES = 2 << 20;
    private static final double FULL_HEAP = 0.8;

    private final List<byte[]> partitions;
    private final Serializer serializer;

    Results(List<byte[]> partitions, Serializer serializer) {
        this.partitions = partitions;
        this.serializer = serializer;
    }

    /** The records of all partitions, in order. */
    List<T> toList() throws Exception {
        long bytes = 0;
        for (byte[] partition : partitions) {
            bytes += partition.length;
        }
        try {
            return bytes < 2 * BYTES_PER_THREAD ? gather(partitions) : gatherInParallel(shares(bytes));
        } catch (OutOfMemoryError e) {
            throw new JobFailedException(
                    "a result of " + bytes + " bytes does not fit the driver's heap of "
                            + (Runtime.getRuntime().maxMemory() >> 20) + " MiB once it is decoded, though the setting"
                            + " result.max allows it; collect less, use saveAsTextFile, or raise the heap with -Xmx",
                    null);
        }
    }

    /** Cuts the partitions into runs with about the same number of bytes, one for each thread. */
    private List<List<byte[]>> shares(long bytes) {
        long threads = Math.min(Runtime.getRuntime().availableProcessors(), bytes / BYTES_PER_THREAD);
        List<List<byte[]>> shares = new ArrayList<>();
        int first = 0;
        long before = 0;
        for (int next = 0; next < partitions.size(); next++) {
            int length = partitions.get(next).length;
            if (next > first && length > 0 && (before + length / 2) * threads >= bytes * (shares.size() + 1)) {
                shares.add(partitions.subList(first, next));
                first = next;
            }
            before += length;
        }
        shares.add(partitions.subList(first, partitions.size()));
        return shares;
    }

    /** The caller decodes the first share. It waits for the others even after a failure, so that their heap is free again. */
    private List<T> gatherInParallel(List<List<byte[]>> shares) throws Exception {
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        List<CompletableFuture<List<T>>> others = new ArrayList<>();
        List<T> records;
        try {
            for (List<byte[]> share : shares.subList(1, shares.size())) {
                CompletableFuture<List<T>> gathered = new CompletableFuture<>();
                DaemonThreads.create("dispatchery-collect", loader, () -> gatherInto(gathered, share))
                        .start();
                others.add(gathered);
            }
            records = gather(shares.get(0));
        } finally {
            others.forEach(other -> other.exceptionally(failure -> List.of()).join());
        }
        for (CompletableFuture<List<T>> other : others) {
            try {
                records.addAll(other.get());
            } catch (ExecutionException e) {
                if (e.getCause() instanceof Error error) {
                    throw error;
                }
                throw e.getCause() instanceof Exception cause ? cause : e;
            }
        }
        return records;
    }

    private void gatherInto(CompletableFuture<List<T>> gathered, List<byte[]> share) {
        try {
            gathered.complete(gather(share));
        } catch (Throwable e) {
            gathered.completeExceptionally(e);
        }
    }

    private List<T> gather(List<byte[]> share) throws Exception {
        Gathering<T> gathering = new Gathering<>(share.size());
        try (Serializer.Codec codec = serializer.codec()) {
            for (byte[] partition : share) {
                gathering.add(partition, codec);
            }
        }
        return gathering.records;
    }

    void forEach(Receiver<? super T> sink) throws Exception {
        try (Serializer.Codec codec = serializer.codec()) {
            for (byte[] partition : partitions) {
                decode(partition, codec, sink);
            }
        }
    }

    private static <T> void decode(byte[] partition, Serializer.Codec codec, Receiver<? super T> sink)
            throws Exception {
        for (ByteSource source = new ByteSource(partition); source.hasMore(); ) {
            sink.accept(Records.<T>read(codec, source));
        }
    }

    /** A list that stops growing before it has used up the heap. */
    private static final class Gathering<T> implements Receiver<T> {
        final List<T> records;
        private long bytes;

        /**
         * The collector clears this before it throws OutOfMemoryError at any thread. That is the sign to stop, and it
         * leaves the host's other threads some room meanwhile.
         */
        private @Nullable SoftReference<byte[]> reserve;

        Gathering(int capacity) {
            records = new ArrayList<>(capacity);
        }

        void add(byte[] partition, Serializer.Codec codec) throws Exception {
            bytes += partition.length;
            if (reserve == null && bytes >= WATCHED_FROM_BYTES) {
                reserve = new SoftReference<>(new byte[RESERVE_BYTES]);
            }
            Results.<T>decode(partition, codec, this);
        }

        @Override
        public void accept(T record) {
            if (reserve != null && reserve.get() == null) {
                Runtime heap = Runtime.getRuntime();
                if (heap.totalMemory() - heap.freeMemory() > FULL_HEAP * heap.maxMemory()) {
                    throw new OutOfMemoryError("the reserve is used up");
                }
                reserve = new SoftReference<>(new byte[RESERVE_BYTES]);
            }
            records.add(record);
        }
    }
}
