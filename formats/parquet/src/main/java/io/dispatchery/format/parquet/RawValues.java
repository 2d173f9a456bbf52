package io.dispatchery.format.parquet;

import java.io.EOFException;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ValuesType;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/**
 * Decodes a page's values as they are stored. Each becomes a {@code long}: a whole number, the bits of a floating-point
 * one, or the {@link #offset} and {@link #length} of a string of bytes within {@link #bytes}.
 */
abstract class RawValues {
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final int INT96_BYTES = 12;

    static RawValues of(ColumnDescriptor column, Encoding encoding, int count, byte[] page, int from, int to)
            throws IOException {
        PrimitiveType type = column.getPrimitiveType();
        if (encoding == Encoding.PLAIN && type.getPrimitiveTypeName() != PrimitiveTypeName.BOOLEAN) {
            return new Plain(type, page, from, to);
        }
        ValuesReader reader = encoding.getValuesReader(column, ValuesType.VALUES);
        reader.initFromPage(count, ByteBufferInputStream.wrap(ByteBuffer.wrap(page, from, to - from)));
        return new Encoded(type.getPrimitiveTypeName(), reader);
    }

    static int intAt(byte[] bytes, int offset) {
        return (int) INTS.get(bytes, offset);
    }

    static long longAt(byte[] bytes, int offset) {
        return (long) LONGS.get(bytes, offset);
    }

    static int offset(long raw) {
        return (int) (raw >>> Integer.SIZE);
    }

    static int length(long raw) {
        return (int) raw;
    }

    private static long slice(int offset, int length) {
        return (long) offset << Integer.SIZE | length;
    }

    abstract void read(long[] values, int count) throws IOException;

    /** The bytes that the last values read refer to. */
    abstract byte[] bytes();

    /** Values that lie one after another in the page. */
    private static final class Plain extends RawValues {
        private final PrimitiveType type;
        private final byte[] page;
        private final int end;
        private int position;

        Plain(PrimitiveType type, byte[] page, int from, int to) {
            this.type = type;
            this.page = page;
            this.position = from;
            this.end = to;
        }

        @Override
        void read(long[] values, int count) throws IOException {
            switch (type.getPrimitiveTypeName()) {
                case INT32, FLOAT -> {
                    int from = take((long) count * Integer.BYTES);
                    for (int i = 0; i < count; i++) {
                        values[i] = intAt(page, from + i * Integer.BYTES);
                    }
                }
                case INT64, DOUBLE -> {
                    int from = take((long) count * Long.BYTES);
                    for (int i = 0; i < count; i++) {
                        values[i] = longAt(page, from + i * Long.BYTES);
                    }
                }
                case BINARY -> {
                    for (int i = 0; i < count; i++) {
                        int length = intAt(page, take(Integer.BYTES));
                        values[i] = slice(take(length), length);
                    }
                }
                default -> {
                    int length =
                            type.getPrimitiveTypeName() == PrimitiveTypeName.INT96 ? INT96_BYTES : type.getTypeLength();
                    for (int i = 0; i < count; i++) {
                        values[i] = slice(take(length), length);
                    }
                }
            }
        }

        private int take(long length) throws EOFException {
            if (length < 0 || length > end - position) {
                throw new EOFException("a value goes beyond its page");
            }
            position += (int) length;
            return position - (int) length;
        }

        @Override
        byte[] bytes() {
            return page;
        }
    }

    /** Values in any other encoding, which Parquet's library decodes. */
    private static final class Encoded extends RawValues {
        private final PrimitiveTypeName type;
        private final ValuesReader reader;
        private byte[] gathered = new byte[0];
        private int used;

        Encoded(PrimitiveTypeName type, ValuesReader reader) {
            this.type = type;
            this.reader = reader;
        }

        @Override
        void read(long[] values, int count) {
            used = 0;
            for (int i = 0; i < count; i++) {
                values[i] = switch (type) {
                    case BOOLEAN -> reader.readBoolean() ? 1 : 0;
                    case INT32 -> reader.readInteger();
                    case INT64 -> reader.readLong();
                    case FLOAT -> Float.floatToRawIntBits(reader.readFloat());
                    case DOUBLE -> Double.doubleToRawLongBits(reader.readDouble());
                    default -> gather(reader.readBytes());
                };
            }
        }

        private long gather(Binary value) {
            int length = value.length();
            if (gathered.length - used < length) {
                gathered = Arrays.copyOf(gathered, Math.max(used + length, 2 * gathered.length));
            }
            value.toByteBuffer().get(gathered, used, length);
            used += length;
            return slice(used - length, length);
        }

        @Override
        byte[] bytes() {
            return gathered;
        }
    }
}
