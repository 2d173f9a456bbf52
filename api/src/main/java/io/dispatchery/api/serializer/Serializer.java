package io.dispatchery.api.serializer;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.bytes.Spool;
import io.dispatchery.api.plugin.Plugin;
import io.dispatchery.api.plugin.PluginContext;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Encodes the user's functions, records and exceptions. Thread-safe.
 *
 * <ol>
 *   <li>A value arrives as Java serialization would deliver it, with its shared and cyclic references. Null and
 *       serializable lambdas are values.
 *   <li>A value that cannot travel fails with a {@link DispatcheryException} that names its class.
 *   <li>A value is captured when it is written: later changes to it do not show.
 *   <li>Each encoding stands alone and knows its own end. Encodings can be cut apart, reordered and joined, and read by
 *       any codec of any serializer of this kind.
 *   <li>A write that fails leaves the sink as it was. After any failure the codec still works.
 *   <li>Classes are loaded from the context's class loader.
 *   <li>Two results of {@link #copies} or {@link Codec#copy} share nothing that can change.
 *   <li>An encoding of a {@link Batch} may leave out what the batch's header holds. It stands alone, as in rule 4, for
 *       every codec of a serializer once one of them has read that header, whatever other headers they have read.
 * </ol>
 */
public interface Serializer {
    /** Borrows a codec, for one thread at a time. This is done for each task, so it has to be cheap. */
    Codec codec();

    default byte[] serialize(@Nullable Object value) {
        try (Codec codec = codec()) {
            ByteSink sink = new ByteSink();
            codec.write(value, sink);
            return sink.toByteArray();
        }
    }

    /** Writes what may be a very large value to an empty spool. By default, its whole encoding is on the heap first. */
    default void serialize(@Nullable Object value, Spool target) {
        byte[] bytes = serialize(value);
        target.write(bytes, 0, bytes.length);
    }

    default @Nullable Object deserialize(byte[] bytes) {
        try (Codec codec = codec()) {
            return codec.read(new ByteSource(bytes));
        }
    }

    /**
     * A thread-safe source of copies of an encoded value that is not null, such as the closure of a stage. It may give
     * the same object each time if nothing in it can change.
     */
    default Supplier<Object> copies(byte[] bytes) {
        return () -> requireNonNull(deserialize(bytes));
    }

    /** Whether nothing in the value can change, so that attempts may share it. In doubt the answer is no. */
    default boolean isImmutable(Object value) {
        return false;
    }

    /** Writes and reads values, one after another. */
    interface Codec extends AutoCloseable {
        void write(@Nullable Object value, ByteSink sink);

        @Nullable
        Object read(ByteSource source);

        /** The value as it is now. It may be the value itself if nothing in it can change. */
        default @Nullable Object copy(@Nullable Object value) {
            ByteSink sink = new ByteSink();
            write(value, sink);
            return read(new ByteSource(sink.array(), 0, sink.size()));
        }

        /** As {@link #copy}, but null if that would take as long as writing and reading the value. */
        default @Nullable Object copyWithoutEncoding(Object value) {
            return null;
        }

        /** Starts a batch, which is used on this codec's thread and until it is closed. By default it saves nothing. */
        default Batch batch() {
            return this::write;
        }

        /** Lets every codec of this serializer read the encodings of the batch that gave this header. */
        default void readHeader(byte[] header) {}

        /** Gives the codec back. */
        @Override
        void close();
    }

    /** Writes many values that have a header in common, such as the names of their classes. */
    interface Batch {
        void write(@Nullable Object value, ByteSink sink);

        /**
         * What a reader needs for all the values written so far. It need not be read if it is empty. This may be called
         * after each value, so it has to be cheap, and the caller does not change the array.
         */
        default byte[] header() {
            return new byte[0];
        }
    }

    /** Chosen by the setting {@code serializer}. */
    interface Provider extends Plugin {
        Serializer create(PluginContext context);
    }
}
