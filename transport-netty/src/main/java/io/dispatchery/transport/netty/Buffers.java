package io.dispatchery.transport.netty;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Copies bytes that must outlast the buffer that they came in. */
final class Buffers {
    private Buffers() {}

    /** Consumes both buffers, and returns a new one on the heap with what they had left. */
    static ByteBuffer joined(@Nullable ByteBuffer first, ByteBuffer second) {
        ByteBuffer both = ByteBuffer.allocate((first == null ? 0 : first.remaining()) + second.remaining());
        if (first != null) {
            both.put(first);
        }
        return both.put(second).flip();
    }
}
