package io.dispatchery.core.serializer.graph;

import io.dispatchery.api.bytes.ByteSink;
import java.util.Arrays;
import java.util.List;

/**
 * Names a shape in any JVM. Its bytes are an id, a kind and names. The id is a hash of the names and of the layout,
 * which is whatever must agree between the writer's build of a class and the reader's.
 */
public final class Descriptor {
    /** How a reader finds the shape. */
    public enum Kind {
        CLASS,
        CLASS_OBJECT,
        LAMBDA,
        CLOSED_RECORD
    }

    static final int ID_BYTES = 5;

    /** The tag that starts an object of this shape when its encoding has not named the shape before. */
    final int tag;

    final long id;
    final byte[] bytes;

    private Descriptor(int tag, long id, byte[] bytes) {
        this.tag = tag;
        this.id = id;
        this.bytes = bytes;
    }

    /** A shape that every JVM has needs no more than its tag. */
    public static Descriptor builtIn(int index) {
        return new Descriptor(Tag.FIRST_BUILT_IN + index, index, new byte[0]);
    }

    public static Descriptor of(Class<?> type, String layout) {
        return of(Kind.CLASS, layout, List.of(type.getName()));
    }

    @SuppressWarnings("EnumOrdinal") // Every JVM of an application has the same version of this class.
    public static Descriptor of(Kind kind, String layout, List<String> names) {
        long hash = hash(kind.ordinal(), layout);
        for (String name : names) {
            hash = hash(hash, name);
        }
        ByteSink sink = new ByteSink();
        sink.writeLong(hash);
        sink.truncate(ID_BYTES);
        sink.write(kind.ordinal());
        for (String name : names) {
            sink.writeString(name);
        }
        return new Descriptor(Tag.NEW_SHAPE, idAt(sink.array(), 0), sink.toByteArray());
    }

    private static long hash(long seed, String text) {
        long hash = seed + text.length();
        for (int i = 0; i < text.length(); i++) {
            hash = (hash ^ text.charAt(i)) * 0x9E3779B97F4A7C15L;
            hash ^= hash >>> 32;
        }
        return hash;
    }

    static long idAt(byte[] bytes, int from) {
        long id = 0;
        for (int i = 0; i < ID_BYTES; i++) {
            id = id << 8 | (bytes[from + i] & 0xFF);
        }
        return id;
    }

    boolean isAt(byte[] other, int from, int length) {
        return Arrays.equals(bytes, 0, bytes.length, other, from, from + length);
    }
}
