package io.dispatchery.client;

import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.job.JobFailedException;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.client.plan.Receiver;
import java.lang.ref.SoftReference;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The records that the partitions of a job sent to the driver, still encoded. */
final class Results<T> {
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
        try {
            return decodeAll();
        } catch (OutOfMemoryError e) {
            long bytes =
                    partitions.stream().mapToLong(partition -> partition.length).sum();
            throw new JobFailedException(
                    "a result of " + bytes + " bytes does not fit the driver's heap of "
                            + (Runtime.getRuntime().maxMemory() >> 20) + " MiB once it is decoded, though the setting"
                            + " result.max allows it; collect less, use saveAsTextFile, or raise the heap with -Xmx",
                    null);
        }
    }

    private List<T> decodeAll() throws Exception {
        Gathering<T> gathering = new Gathering<>(partitions.size());
        try (Serializer.Codec codec = serializer.codec()) {
            for (byte[] partition : partitions) {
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
