package io.dispatchery.task.result;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.bytes.Spool;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.api.task.TaskContext;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/** Encodes an attempt's value into its result or, once that is too long, into its block. The encoding need not fit the heap. */
final class ValueWriter implements Spool {
    private final TaskContext context;
    private final ByteSink result = Values.startResult();
    private @Nullable OutputStream block;
    private long length;
    private boolean mustReadBack;

    /** A block cannot be taken back, so an encoding that starts again has the next segment. */
    private int segment = -1;

    private ValueWriter(TaskContext context) {
        this.context = context;
    }

    /** Returns the attempt's result. */
    static byte[] write(@Nullable Object value, Serializer serializer, TaskContext context) {
        ValueWriter writer = new ValueWriter(context);
        try {
            serializer.serialize(value, writer);
        } catch (RuntimeException e) {
            if (!writer.mustReadBack) {
                throw e;
            }
            byte[] whole = serializer.serialize(value);
            writer.clear();
            writer.write(whole, 0, whole.length);
        }
        if (writer.block != null && value != null) {
            context.offerDecoded(writer.segment, value);
        }
        return writer.finish();
    }

    /** The same for a value that a result holds. */
    static byte[] copy(byte[] held, TaskContext context) {
        ValueWriter writer = new ValueWriter(context);
        writer.write(held, Values.HEADER_BYTES, held.length - Values.HEADER_BYTES);
        return writer.finish();
    }

    private byte[] finish() {
        return block == null ? result.toByteArray() : Values.inBlock(length, segment);
    }

    @Override
    public void write(byte[] bytes, int offset, int count) {
        length += count;
        try {
            if (block == null && length > Values.SMALL_BYTES) {
                block = context.output().segment(++segment);
                block.write(result.array(), Values.HEADER_BYTES, result.size() - Values.HEADER_BYTES);
            }
            (block == null ? result : block).write(bytes, offset, count);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void clear() {
        result.truncate(Values.HEADER_BYTES);
        block = null;
        length = 0;
    }

    /** A serializer does this only to check a copy of an object that is not serializable. */
    @Override
    public ByteSource read() {
        if (block != null) {
            mustReadBack = true;
            throw new IllegalStateException("a block cannot be read before its attempt has ended");
        }
        return Values.body(result.toByteArray());
    }
}
