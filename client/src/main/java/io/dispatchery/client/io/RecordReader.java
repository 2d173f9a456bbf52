package io.dispatchery.client.io;

import org.jspecify.annotations.Nullable;

/** The records of one split, in order. One thread uses it, and closes it whether or not it has reached the end. */
@FunctionalInterface
public interface RecordReader<T> extends AutoCloseable {
    /** The next record, or null after the last. A failure must be thrown, and never look like the end. */
    @Nullable
    T read() throws Exception;

    @Override
    default void close() throws Exception {}
}
