package io.dispatchery.api.bytes;

/** Takes the encoding of one large value, part by part, and need not keep it on the heap. Not thread-safe. */
public interface Spool {
    /** Adds a copy of these bytes. */
    void write(byte[] bytes, int offset, int length);

    /** Drops all that was written, for a writer that has to start again. */
    void clear();

    /** Reads all that was written, from its start. */
    ByteSource read();
}
