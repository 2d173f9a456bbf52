package io.dispatchery.core.serializer.graph;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import org.jspecify.annotations.Nullable;

/** Null, boxed primitives and strings. The commonest have methods small enough for the JIT compiler to inline. */
public final class Scalars {
    static final int PART_CHARS = 32 << 10;

    private Scalars() {}

    public static boolean includes(Object value) {
        return includesType(value.getClass());
    }

    public static boolean includesType(Class<?> type) {
        return type == Long.class
                || type == String.class
                || type == Integer.class
                || type == Double.class
                || type == Boolean.class
                || type == Float.class
                || type == Character.class
                || type == Short.class
                || type == Byte.class;
    }

    /** Returns false, with nothing written, if the value is no scalar. */
    public static boolean write(@Nullable Object value, ByteSink sink) {
        if (value instanceof Long number) {
            writeWhole(Tag.LONG, number, sink);
        } else if (value instanceof String text) {
            writeString(text, sink);
        } else if (value instanceof Integer number) {
            writeWhole(Tag.INT, number, sink);
        } else if (value instanceof Double number) {
            writeDouble(number, sink);
        } else {
            return writeRare(value, sink);
        }
        return true;
    }

    private static boolean writeRare(@Nullable Object value, ByteSink sink) {
        if (value == null) {
            sink.write(Tag.NULL);
        } else if (value instanceof Boolean flag) {
            sink.write(flag ? Tag.TRUE : Tag.FALSE);
        } else if (value instanceof Float number) {
            sink.write(Tag.FLOAT);
            sink.writeInt(Float.floatToRawIntBits(number));
        } else if (value instanceof Character character) {
            writeWhole(Tag.CHAR, character, sink);
        } else if (value instanceof Short number) {
            writeWhole(Tag.SHORT, number, sink);
        } else if (value instanceof Byte number) {
            writeWhole(Tag.BYTE, number, sink);
        } else {
            return false;
        }
        return true;
    }

    public static @Nullable Object read(int tag, ByteSource source) {
        return switch (tag) {
            case Tag.LONG -> Long.valueOf(readWhole(source));
            case Tag.LATIN1 -> readLatin1(source);
            case Tag.INT -> Integer.valueOf((int) readWhole(source));
            case Tag.DOUBLE -> Double.valueOf(readDouble(source));
            default -> readRare(tag, source);
        };
    }

    private static @Nullable Object readRare(int tag, ByteSource source) {
        return switch (tag) {
            case Tag.NULL -> null;
            case Tag.FALSE -> false;
            case Tag.TRUE -> true;
            case Tag.FLOAT -> Float.valueOf(Float.intBitsToFloat(source.readInt()));
            case Tag.CHAR -> Character.valueOf((char) readWhole(source));
            case Tag.SHORT -> Short.valueOf((short) readWhole(source));
            case Tag.BYTE -> Byte.valueOf((byte) readWhole(source));
            case Tag.UTF16 -> new String(PrimitiveArrays.readChars(source));
            default -> throw new IllegalArgumentException("no scalar has the tag " + tag);
        };
    }

    /** The sign goes to the lowest bit, so that small negative numbers are short too. */
    static void writeWhole(int tag, long value, ByteSink sink) {
        sink.write(tag);
        sink.writeVarLong((value << 1) ^ (value >> 63));
    }

    static long readWhole(ByteSource source) {
        long folded = source.readVarLong();
        return (folded >>> 1) ^ -(folded & 1);
    }

    static void writeDouble(double value, ByteSink sink) {
        sink.write(Tag.DOUBLE);
        sink.writeLong(Double.doubleToRawLongBits(value));
    }

    static double readDouble(ByteSource source) {
        return Double.longBitsToDouble(source.readLong());
    }

    /** Not UTF-8, which would lose a lone surrogate. */
    private static void writeString(String text, ByteSink sink) {
        int start = sink.size();
        int length = text.length();
        sink.write(Tag.LATIN1);
        sink.writeVarLong(length);
        int at = sink.extend(length);
        byte[] target = sink.array();
        for (int i = 0; i < length; i++) {
            char next = text.charAt(i);
            if (next > 0xFF) {
                sink.truncate(start);
                writeUtf16(text, sink);
                return;
            }
            target[at + i] = (byte) next;
        }
    }

    /** Writes a long string as {@link #write} does, and lets the sink be emptied after each part. */
    @SuppressWarnings("deprecation") // This getBytes takes each low byte, which is the encoding.
    static void writeInParts(String text, ByteSink sink, Runnable afterPart) {
        int length = text.length();
        boolean narrow = true;
        for (int from = 0; from < length && narrow; from += Math.min(length - from, PART_CHARS)) {
            narrow = isLatin1(text, from, from + Math.min(length - from, PART_CHARS));
        }
        sink.write(narrow ? Tag.LATIN1 : Tag.UTF16);
        sink.writeVarLong(length);
        for (int from = 0, count; from < length; from += count) {
            count = Math.min(length - from, PART_CHARS);
            int at = sink.extend(narrow ? count : count * Character.BYTES);
            if (narrow) {
                text.getBytes(from, from + count, sink.array(), at);
            } else {
                putUtf16(text, from, from + count, sink.array(), at);
            }
            afterPart.run();
        }
    }

    private static boolean isLatin1(String text, int from, int to) {
        for (int i = from; i < to; i++) {
            if (text.charAt(i) > 0xFF) {
                return false;
            }
        }
        return true;
    }

    private static void writeUtf16(String text, ByteSink sink) {
        int at = PrimitiveArrays.reserve(Tag.UTF16, text.length(), Character.BYTES, sink);
        putUtf16(text, 0, text.length(), sink.array(), at);
    }

    private static void putUtf16(String text, int from, int to, byte[] target, int start) {
        for (int i = from, at = start; i < to; i++) {
            char next = text.charAt(i);
            target[at++] = (byte) next;
            target[at++] = (byte) (next >> 8);
        }
    }

    private static String readLatin1(ByteSource source) {
        int length = source.readCount();
        int at = source.take(length);
        return latin1(source.array(), at, length);
    }

    @SuppressWarnings("deprecation") // This is the encoding, and takes far less compiled code than a charset does.
    static String latin1(byte[] bytes, int from, int length) {
        return new String(bytes, 0, from, length);
    }
}
