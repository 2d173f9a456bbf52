package io.dispatchery.client.io;

import org.jspecify.annotations.Nullable;

/** The records of one split, in order. One thread uses it, and closes it whether or not it has reached the end. */
@FunctionalInterface
public interface RecordReader<T> extends AutoCloseable {
    /** The next record, or null after the last. A failure must be thrown, and never look like the end. */
    @Nullable
    T read() throws Exception;

    /**
     * Where the record that was read last came from, such as {@code line 7 of /data/sales.csv}, or null if that is not
     * known. It is asked only when an attempt fails, so it may be slow. It goes to logs, so it should hold no content.
     */
    default @Nullable String describePosition() throws Exception {
        return null;
    }

    @Override
    default void close() throws Exception {}
}
