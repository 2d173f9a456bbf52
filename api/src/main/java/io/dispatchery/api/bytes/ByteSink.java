package io.dispatchery.api.bytes;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dispatchery.api.DispatcheryException;
import java.io.OutputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;

/** A growable array of bytes, read back by {@link ByteSource}. Not thread-safe. */
public final class ByteSink extends OutputStream {
    /** The most that one sink holds. */
    public static final int MAX_SIZE = Integer.MAX_VALUE - 16;

    static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private byte[] bytes;
    private int size;

    public ByteSink() {
        this(64);
    }

    public ByteSink(int capacity) {
        bytes = new byte[capacity];
    }

    public int size() {
        return size;
    }

    /** The backing array, valid up to {@link #size} and until the next write. */
    public byte[] array() {
        return bytes;
    }

    public byte[] toByteArray() {
        return Arrays.copyOf(bytes, size);
    }

    /** Drops everything after the first {@code newSize} bytes. */
    public void truncate(int newSize) {
        size = Objects.checkIndex(newSize, size + 1);
    }

    /** Adds {@code length} bytes for the caller to fill in {@link #array}, and returns where they start. */
    public int extend(int length) {
        ensureRoom(length);
        size += length;
        return size - length;
    }

    @Override
    public void write(int value) {
        ensureRoom(1);
        bytes[size++] = (byte) value;
    }

    @Override
    public void write(byte[] source) {
        write(source, 0, source.length);
    }

    @Override
    public void write(byte[] source, int offset, int length) {
        ensureRoom(length);
        System.arraycopy(source, offset, bytes, size, length);
        size += length;
    }

    public void writeBoolean(boolean value) {
        write(value ? 1 : 0);
    }

    public void writeInt(int value) {
        int at = extend(Integer.BYTES);
        INT.set(bytes, at, value);
    }

    public void writeLong(long value) {
        int at = extend(Long.BYTES);
        LONG.set(bytes, at, value);
    }

    /** One byte for each seven significant bits, so a negative value takes ten. */
    public void writeVarLong(long value) {
        ensureRoom(10);
        byte[] target = bytes;
        int at = size;
        long rest = value;
        while ((rest & ~0x7FL) != 0) {
            target[at++] = (byte) (rest | 0x80);
            rest >>>= 7;
        }
        target[at++] = (byte) rest;
        size = at;
    }

    /** The length, then the bytes. */
    public void writeBytes(byte[] value) {
        writeBytes(value, 0, value.length);
    }

    /** Writes a part of an array as {@link #writeBytes(byte[])} writes a whole one. */
    public void writeBytes(byte[] source, int offset, int length) {
        writeVarLong(length);
        write(source, offset, length);
    }

    /** The length, then UTF-8. A lone surrogate does not survive, so this is for names and messages. */
    public void writeString(String value) {
        writeBytes(value.getBytes(UTF_8));
    }

    /** The count, then each item. */
    public <T> void writeList(Collection<T> items, BiConsumer<ByteSink, T> writer) {
        writeVarLong(items.size());
        for (T item : items) {
            writer.accept(this, item);
        }
    }

    /** The count, then each key and value. */
    public <V> void writeMap(Map<String, V> map, BiConsumer<ByteSink, V> writer) {
        writeVarLong(map.size());
        for (Map.Entry<String, V> entry : map.entrySet()) {
            writeString(entry.getKey());
            writer.accept(this, entry.getValue());
        }
    }

    private void ensureRoom(int length) {
        if (length > bytes.length - size) {
            grow((long) size + length);
        }
    }

    private void grow(long needed) {
        if (needed > MAX_SIZE) {
            throw new DispatcheryException("one value or message needs " + needed + " bytes; the limit is 2 GiB");
        }
        // The slack keeps a few bytes after one large write from doubling the array.
        bytes = Arrays.copyOf(bytes, (int) Math.min(MAX_SIZE, Math.max(needed + needed / 64, 2L * bytes.length)));
    }

    @Override
    public void close() {}
}
