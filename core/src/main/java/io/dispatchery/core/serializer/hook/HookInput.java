package io.dispatchery.core.serializer.hook;

import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.bytes.MalformedBytesException;
import io.dispatchery.core.serializer.field.JdkAccess;
import io.dispatchery.core.serializer.graph.Classes;
import io.dispatchery.core.serializer.graph.GraphReader;
import io.dispatchery.core.serializer.graph.Tag;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.NotActiveException;
import java.io.ObjectInputFilter;
import java.io.ObjectInputStream;
import java.io.ObjectInputValidation;
import java.io.StreamCorruptedException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The stream that a hook reads from. It ends where the writer's hook stopped. */
final class HookInput extends ObjectInputStream {
    /** Hash tables are the sparsest honest arrays, with up to eight slots for an element of one byte or more. */
    private static final int SLOTS_PER_BYTE = 8;
    /** A collection may have room for this many elements and hold none. */
    private static final int FREE_SLOTS = 1 << 12;

    private final GraphReader in;
    private final ByteSource source;
    private final Object value;
    private final @Nullable Level level;
    /** The bytes that remain in the current block. */
    private int left;
    /** A failure leaves the source in the middle of an object, so it counts even if the hook catches it. */
    private @Nullable Throwable failure;

    /** The level is null for an externalizable object. */
    HookInput(GraphReader in, Object value, @Nullable Level level) throws IOException {
        this.in = in;
        this.source = in.source();
        this.value = value;
        this.level = level;
        if (level != null && Classes.isJdk(level.fields.owner)) {
            setObjectInputFilter(new ArrayCheck());
        }
    }

    /** The JDK's collections ask the stream's filter before they make their arrays. */
    private final class ArrayCheck implements ObjectInputFilter {
        @Override
        public Status checkInput(FilterInfo info) {
            int length = (int) info.arrayLength();
            try {
                in.checkArray(info.serialClass(), length, Math.max(0, length - FREE_SLOTS) / SLOTS_PER_BYTE);
                return Status.UNDECIDED;
            } catch (RuntimeException e) {
                failure = e;
                return Status.REJECTED;
            }
        }
    }

    /** Throws what is unchecked, and returns the rest for the caller to throw. */
    static IOException rethrow(Throwable thrown) {
        if (thrown instanceof RuntimeException unchecked) {
            throw unchecked;
        } else if (thrown instanceof Error error) {
            throw error;
        }
        return thrown instanceof IOException checked ? checked : new IOException(thrown);
    }

    void rethrowFailure() throws IOException {
        if (failure != null) {
            throw rethrow(failure);
        }
    }

    private IOException failed(Throwable thrown) {
        failure = thrown;
        return rethrow(thrown);
    }

    static int peek(GraphReader in) {
        ByteSource source = in.source();
        if (!source.hasMore()) {
            throw new MalformedBytesException("the data ends before an object does");
        }
        return source.array()[source.position()] & 0xFF;
    }

    void skipRest() {
        source.take(left);
        skipToEnd(in, level);
    }

    /** Objects that no hook asks for are read all the same, since others may refer to them. */
    static void skipToEnd(GraphReader in, @Nullable Level level) {
        ByteSource source = in.source();
        for (int tag = peek(in); tag != Tag.END; tag = peek(in)) {
            if (tag == Tag.DATA) {
                source.readByte();
                source.take(source.readByte());
            } else if (tag == Tag.FIELDS && level != null && level.hasWrittenFields()) {
                level.readFields(in);
            } else {
                in.read();
            }
        }
        source.readByte();
    }

    /** Whether primitive data comes next. */
    private boolean hasData() {
        while (left == 0 && peek(in) == Tag.DATA) {
            source.readByte();
            left = source.readByte();
        }
        return left > 0;
    }

    private Level level() throws IOException {
        if (level == null) {
            throw new NotActiveException("not in a call of readObject");
        } else if (level.hasWrittenFields() && left > 0) {
            throw new StreamCorruptedException("unread primitive data comes before the fields");
        }
        return level;
    }

    @Override
    protected @Nullable Object readObjectOverride() throws IOException {
        if (hasData() || peek(in) == Tag.END) {
            throw JdkAccess.noObject(left);
        }
        try {
            return in.read();
        } catch (Throwable e) {
            throw failed(e);
        }
    }

    @Override
    public @Nullable Object readUnshared() throws IOException {
        return readObjectOverride();
    }

    @Override
    public void defaultReadObject() throws IOException {
        Level current = level();
        try {
            current.readFieldsInto(value, in);
        } catch (Throwable e) {
            throw failed(e);
        }
    }

    @Override
    public GetField readFields() throws IOException {
        Level current = level();
        try {
            return current.readFields(in);
        } catch (Throwable e) {
            throw failed(e);
        }
    }

    @Override
    public void registerValidation(ObjectInputValidation validation, int priority) {
        in.validateLater(validation, priority);
    }

    @Override
    public int available() {
        return hasData() ? left : 0;
    }

    @Override
    public int read() {
        if (!hasData()) {
            return -1;
        }
        left--;
        return source.readByte();
    }

    /** Goes on into later blocks, since a hook may count on getting in one call what was written in one. */
    @Override
    public int read(byte[] target, int offset, int length) {
        Objects.checkFromIndexSize(offset, length, target.length);
        int done = 0;
        while (done < length && hasData()) {
            int piece = Math.min(left, length - done);
            int at = source.take(piece);
            System.arraycopy(source.array(), at, target, offset + done, piece);
            left -= piece;
            done += piece;
        }
        return done == 0 && length > 0 ? -1 : done;
    }

    @Override
    public void readFully(byte[] target) throws EOFException {
        readFully(target, 0, target.length);
    }

    @Override
    public void readFully(byte[] target, int offset, int length) throws EOFException {
        if (read(target, offset, length) < length) {
            throw new EOFException();
        }
    }

    @Override
    public int skipBytes(int length) throws IOException {
        return (int) skip(length);
    }

    private long readBigEndian(int bytes) throws EOFException {
        long number = 0;
        for (int i = 0; i < bytes; i++) {
            int next = read();
            if (next < 0) {
                throw new EOFException();
            }
            number = number << Byte.SIZE | next;
        }
        return number;
    }

    @Override
    public boolean readBoolean() throws EOFException {
        return readBigEndian(1) != 0;
    }

    @Override
    public byte readByte() throws EOFException {
        return (byte) readBigEndian(1);
    }

    @Override
    public int readUnsignedByte() throws EOFException {
        return (int) readBigEndian(1);
    }

    @Override
    public char readChar() throws EOFException {
        return (char) readBigEndian(Character.BYTES);
    }

    @Override
    public short readShort() throws EOFException {
        return (short) readBigEndian(Short.BYTES);
    }

    @Override
    public int readUnsignedShort() throws EOFException {
        return (int) readBigEndian(Short.BYTES);
    }

    @Override
    public int readInt() throws EOFException {
        return (int) readBigEndian(Integer.BYTES);
    }

    @Override
    public long readLong() throws EOFException {
        return readBigEndian(Long.BYTES);
    }

    @Override
    public float readFloat() throws EOFException {
        return Float.intBitsToFloat(readInt());
    }

    @Override
    public double readDouble() throws EOFException {
        return Double.longBitsToDouble(readLong());
    }

    @Override
    public String readUTF() throws IOException {
        return DataInputStream.readUTF(this);
    }

    @Override
    @SuppressWarnings("deprecation") // A hook may still call it.
    public @Nullable String readLine() throws IOException {
        return new DataInputStream(this).readLine();
    }

    @Override
    public void close() {}
}
