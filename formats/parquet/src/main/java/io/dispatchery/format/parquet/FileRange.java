package io.dispatchery.format.parquet;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.SeekableByteChannel;

/**
 * A range of a channel that other ranges share. The channel's failures are thrown unchecked, which tells them from the
 * {@link IOException}s that Parquet's decoders throw for damaged bytes.
 */
final class FileRange extends InputStream {
    private final SeekableByteChannel channel;
    private final long end;
    private long position;

    FileRange(SeekableByteChannel channel, long start, long end) {
        this.channel = channel;
        this.position = start;
        this.end = end;
    }

    @Override
    public int read() {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public int read(byte[] bytes, int offset, int length) {
        if (position >= end) {
            return -1;
        }
        try {
            int count = channel.position(position)
                    .read(ByteBuffer.wrap(bytes, offset, (int) Math.min(length, end - position)));
            position += Math.max(count, 0);
            return count;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
