package io.dispatchery.client.plan;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.job.Driver;
import java.util.List;
import java.util.function.Supplier;

/** Encoded functions or records that stages share, and that can leave the heap without those stages' knowing. */
public final class Blob implements Supplier<byte[]> {
    /** Fewer bytes take no more heap than their place in a file would. */
    private static final int LEAST_SPILLED = 128;

    /** The array, or the supplier that reads it back. */
    private volatile Object content;

    /** Where the partition that has this among its arguments is cheapest to run. */
    final List<String> preferredHosts;

    Blob(byte[] bytes) {
        this(bytes, List.of());
    }

    public Blob(byte[] bytes, List<String> preferredHosts) {
        this.content = bytes;
        this.preferredHosts = preferredHosts;
    }

    /** The bytes of these blobs, one after another. */
    static byte[] join(List<Blob> parts) {
        if (parts.size() == 1) {
            return parts.get(0).get();
        }
        ByteSink all = new ByteSink();
        parts.forEach(part -> all.write(part.get()));
        return all.toByteArray();
    }

    @Override
    public byte[] get() {
        Object now = content;
        return (byte[]) (now instanceof Supplier<?> spilled ? spilled.get() : now);
    }

    void spill(Driver driver) {
        if (content instanceof byte[] bytes && bytes.length >= LEAST_SPILLED) {
            content = driver.spill(bytes);
        }
    }
}
