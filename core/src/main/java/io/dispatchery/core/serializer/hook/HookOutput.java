package io.dispatchery.core.serializer.hook;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.core.serializer.field.WrittenValues;
import io.dispatchery.core.serializer.graph.GraphWriter;
import io.dispatchery.core.serializer.graph.Tag;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.NotActiveException;
import java.io.ObjectOutputStream;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The stream that a hook writes to. Primitive data goes into blocks, so that a reader can tell it from objects. */
final class HookOutput extends ObjectOutputStream {
    private static final int LONGEST_BLOCK = 255;
    private static final int NO_BLOCK = -1;

    private final GraphWriter out;
    private final ByteSink sink;
    private final Object value;
    private final @Nullable Level level;
    private @Nullable WrittenValues putFields;
    /** Where the length of the open block is in the sink. */
    private int block = NO_BLOCK;
    /** A failure leaves half an object in the sink, so it counts even if the hook catches it. */
    private @Nullable Throwable failure;

    /** The level is null for an externalizable object. */
    HookOutput(GraphWriter out, Object value, @Nullable Level level) throws IOException {
        this.out = out;
        this.sink = out.sink();
        this.value = value;
        this.level = level;
    }

    void finish() throws IOException {
        if (failure != null) {
            throw HookInput.rethrow(failure);
        }
        sink.write(Tag.END);
    }

    private IOException failed(Throwable thrown) {
        failure = thrown;
        return HookInput.rethrow(thrown);
    }

    private Level level() throws NotActiveException {
        if (level == null) {
            throw new NotActiveException("not in a call of writeObject");
        }
        return level;
    }

    @Override
    protected void writeObjectOverride(@Nullable Object object) throws IOException {
        block = NO_BLOCK;
        try {
            out.write(object);
        } catch (Throwable e) {
            throw failed(e);
        }
    }

    @Override
    public void writeUnshared(@Nullable Object object) throws IOException {
        block = NO_BLOCK;
        try {
            out.writeUnshared(object);
        } catch (Throwable e) {
            throw failed(e);
        }
    }

    @Override
    public void defaultWriteObject() throws IOException {
        writeFields(level(), null);
    }

    @Override
    public PutField putFields() throws IOException {
        if (putFields == null) {
            putFields = new WrittenValues(level().fields);
        }
        return putFields;
    }

    @Override
    public void writeFields() throws IOException {
        if (putFields == null) {
            throw new NotActiveException("putFields was not called");
        }
        writeFields(level(), putFields);
    }

    private void writeFields(Level current, @Nullable WrittenValues given) throws IOException {
        block = NO_BLOCK;
        try {
            current.writeFields(given == null ? current.fields.getAll(value) : given.toArray(), out);
        } catch (Throwable e) {
            throw failed(e);
        }
    }

    /** Opens a block if the last one is closed or full, and returns how many more bytes it takes. */
    private int room() {
        if (block == NO_BLOCK || sink.size() - block > LONGEST_BLOCK) {
            out.drainIfFull();
            sink.write(Tag.DATA);
            block = sink.extend(1);
        }
        return LONGEST_BLOCK - (sink.size() - block - 1);
    }

    private void noteLength() {
        sink.array()[block] = (byte) (sink.size() - block - 1);
    }

    @Override
    public void write(int data) {
        room();
        sink.write(data);
        noteLength();
    }

    @Override
    public void write(byte[] data) {
        write(data, 0, data.length);
    }

    @Override
    public void write(byte[] data, int offset, int length) {
        Objects.checkFromIndexSize(offset, length, data.length);
        for (int done = 0; done < length; ) {
            int piece = Math.min(room(), length - done);
            sink.write(data, offset + done, piece);
            noteLength();
            done += piece;
        }
    }

    private void writeBigEndian(long number, int bytes) {
        for (int shift = Byte.SIZE * (bytes - 1); shift >= 0; shift -= Byte.SIZE) {
            write((int) (number >> shift));
        }
    }

    @Override
    public void writeBoolean(boolean flag) {
        write(flag ? 1 : 0);
    }

    @Override
    public void writeByte(int number) {
        write(number);
    }

    @Override
    public void writeShort(int number) {
        writeBigEndian(number, Short.BYTES);
    }

    @Override
    public void writeChar(int character) {
        writeBigEndian(character, Character.BYTES);
    }

    @Override
    public void writeInt(int number) {
        writeBigEndian(number, Integer.BYTES);
    }

    @Override
    public void writeLong(long number) {
        writeBigEndian(number, Long.BYTES);
    }

    @Override
    public void writeFloat(float number) {
        writeInt(Float.floatToIntBits(number));
    }

    @Override
    public void writeDouble(double number) {
        writeLong(Double.doubleToLongBits(number));
    }

    @Override
    public void writeBytes(String text) throws IOException {
        new DataOutputStream(this).writeBytes(text);
    }

    @Override
    public void writeChars(String text) throws IOException {
        new DataOutputStream(this).writeChars(text);
    }

    @Override
    public void writeUTF(String text) throws IOException {
        new DataOutputStream(this).writeUTF(text);
    }

    @Override
    public void reset() throws IOException {
        throw new IOException("a stream cannot be reset while it writes an object");
    }

    @Override
    public void useProtocolVersion(int version) {
        throw new IllegalStateException("the stream is not empty");
    }

    @Override
    public void flush() {}

    @Override
    public void close() {}
}
