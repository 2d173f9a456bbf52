package io.dispatchery.core.broadcast;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;

/**
 * The driver's answer to a request for one piece of a broadcast.
 *
 * @param closed whether the broadcast's handle is closed, so that no order to release it will follow
 * @param count how many pieces the broadcast has
 * @param totalBytes the length of all of them
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Piece(boolean closed, int count, long totalBytes, byte[] bytes) {
    private static final int LONGEST_HEADER = 32;

    static Piece decode(byte[] message) {
        ByteSource in = new ByteSource(message);
        return new Piece(in.readBoolean(), in.readCount(), in.readVarLong(), in.readBytes());
    }

    byte[] encode() {
        ByteSink out = new ByteSink(LONGEST_HEADER + bytes.length);
        out.writeBoolean(closed);
        out.writeVarLong(count);
        out.writeVarLong(totalBytes);
        out.writeBytes(bytes);
        return out.toByteArray();
    }
}
