package io.dispatchery.task.shuffle.spill;

import io.dispatchery.api.bytes.ByteSource;

/** Steps through byte strings in the order of their prefixes. An entry's bytes are valid until the next step. */
public abstract class Entries {
    private static final byte[] NO_BYTES = {};

    private long prefix;
    private byte[] bytes = NO_BYTES;
    private int offset;
    private int length;

    protected Entries() {}

    public static Entries none() {
        return new Entries() {
            @Override
            public boolean next() {
                return false;
            }
        };
    }

    /** Returns {@link #found} with the next entry, or false at the end. */
    public abstract boolean next();

    protected final boolean found(long newPrefix, byte[] newBytes, int newOffset, int newLength) {
        prefix = newPrefix;
        bytes = newBytes;
        offset = newOffset;
        length = newLength;
        return true;
    }

    final boolean found(Entries other) {
        return found(other.prefix, other.bytes, other.offset, other.length);
    }

    public final long prefix() {
        return prefix;
    }

    public final byte[] bytes() {
        return bytes;
    }

    public final int offset() {
        return offset;
    }

    public final int length() {
        return length;
    }

    /** Reads the entry from its start. */
    public final ByteSource open() {
        return new ByteSource(bytes, offset, length);
    }
}
