package io.dispatchery.task.shuffle;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.api.task.TaskInput;
import io.dispatchery.task.shuffle.key.ContentKeys;
import io.dispatchery.task.shuffle.spill.Workspace;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;

/**
 * Draws keys evenly from a partition of unknown length, the same ones each time. A record stays while a hash of its
 * position has as many zero bits as the level, which rises whenever the sample is too large.
 */
public final class Sampler<K> {
    private static final int KEYS = 0;
    private static final int WEIGHT = 1;

    private static final int KEYS_PER_RANGE = 1_000;
    private static final int MAX_KEYS_IN_ALL = 400_000;
    private static final int MIN_KEYS = 32;
    private static final int MAX_BYTES = 2 << 20;

    private final Workspace workspace;
    private final long capacity;
    private final ByteSink encoded = new ByteSink();
    private final List<SampledKey> sample = new ArrayList<>();
    private long position;
    private int level;
    private long bytes;

    Sampler(Workspace workspace, int ranges) {
        this.workspace = workspace;
        TaskContext context = workspace.context();
        capacity = Math.max(MIN_KEYS, Math.min(MAX_KEYS_IN_ALL, (long) KEYS_PER_RANGE * ranges) / context.partitions());
        position = (long) context.partition() << 38;
    }

    /** How many records the samples of all partitions stand for. */
    static long totalWeight(TaskInput samples) {
        long total = 0;
        for (ByteSource weights = new ByteSource(samples.read(WEIGHT)); weights.hasMore(); ) {
            total += weights.readVarLong();
        }
        return total;
    }

    /** Records of a key and how many records it stands for. */
    static InputStream keys(TaskInput samples) {
        return samples.read(KEYS);
    }

    /** Moves to the next record, and says whether its key should be {@link #add added}. */
    public boolean wantsNext() {
        position++;
        return zeros() >= level;
    }

    /** Writes the sample as the attempt's output. */
    public void finish() throws IOException {
        SegmentWriter keys = new SegmentWriter(workspace, KEYS + 1);
        for (SampledKey sampled : sample) {
            keys.write(KEYS, workspace.read(new ByteSource(sampled.key)), 1L << level);
        }
        keys.finish();
        encoded.truncate(0);
        encoded.writeVarLong((long) sample.size() << level);
        workspace.context().output().segment(WEIGHT).write(encoded.array(), 0, encoded.size());
    }

    public void add(K key) {
        encoded.truncate(0);
        workspace.write(key, encoded);
        if (encoded.size() > MAX_BYTES / MIN_KEYS) {
            return;
        }
        SampledKey sampled = new SampledKey(encoded.toByteArray(), zeros());
        sample.add(sampled);
        bytes += sampled.bytes();
        while (sample.size() > capacity || bytes > MAX_BYTES) {
            level++;
            List<SampledKey> before = List.copyOf(sample);
            sample.clear();
            bytes = 0;
            for (SampledKey kept : before) {
                if (kept.zeros >= level) {
                    sample.add(kept);
                    bytes += kept.bytes();
                }
            }
        }
    }

    private int zeros() {
        return Long.numberOfLeadingZeros(ContentKeys.mix(position));
    }

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record SampledKey(byte[] key, int zeros) {
        int bytes() {
            return 48 + key.length;
        }
    }
}
