package io.dispatchery.client.storage;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.SeekableByteChannel;

/** A position of its own in a file's stored bytes. The file's first bytes come from memory. */
final class StoredChannel implements SeekableByteChannel {
    private final StoredBytes bytes;
    private final byte[] head;
    private final long size;
    private long position;
    private boolean open = true;

    StoredChannel(StoredBytes bytes, byte[] head, long size, long position) {
        this.bytes = bytes;
        this.head = head;
        this.size = size;
        this.position = position;
    }

    @Override
    public int read(ByteBuffer target) throws IOException {
        int count;
        if (!open) {
            throw new ClosedChannelException();
        } else if (position < head.length) {
            count = Math.min(target.remaining(), head.length - (int) position);
            target.put(head, (int) position, count);
        } else if (head.length > 0 && head.length < Compressions.HEAD_BYTES) {
            // A short head is the whole file.
            count = -1;
        } else {
            count = bytes.read(target, position);
        }
        position += Math.max(count, 0);
        return count;
    }

    @Override
    public long position() {
        return position;
    }

    @Override
    public SeekableByteChannel position(long newPosition) {
        if (newPosition < 0) {
            throw new IllegalArgumentException("a file has no position " + newPosition);
        }
        position = newPosition;
        return this;
    }

    @Override
    public long size() {
        return size;
    }

    @Override
    public int write(ByteBuffer source) {
        throw new NonWritableChannelException();
    }

    @Override
    public SeekableByteChannel truncate(long newSize) {
        throw new NonWritableChannelException();
    }

    @Override
    public boolean isOpen() {
        return open;
    }

    @Override
    public void close() {
        open = false;
    }
}
