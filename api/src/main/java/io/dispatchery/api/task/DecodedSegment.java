package io.dispatchery.api.task;

import org.jspecify.annotations.Nullable;

/**
 * Objects that stand for parts of a segment, and spare later attempts on this executor the decoding. They are kept while the
 * executor holds the block and has managed memory to spare. Attempts share them, so nothing may change them. Thread-safe.
 */
public interface DecodedSegment {
    /** Keeps nothing. */
    DecodedSegment NONE = new DecodedSegment() {
        @Override
        public @Nullable Object get(long offset) {
            return null;
        }

        @Override
        public boolean offer(long offset, Object part, long heapBytes) {
            return false;
        }
    };

    /** The part that begins at this byte of the segment, or null if it is not kept. */
    @Nullable
    Object get(long offset);

    /** Returns false if there is no room for the part. */
    boolean offer(long offset, Object part, long heapBytes);
}
