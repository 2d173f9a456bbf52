package io.dispatchery.beam.shuffle;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.CRC32C;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.util.UserCodeException;
import org.jspecify.annotations.Nullable;

/** Beam's coders over Dispatchery's byte buffers. */
public final class Encodings {
    private Encodings() {}

    public static <T> T decode(Coder<T> coder, ByteSource source) {
        try {
            return coder.decode(new SourceStream(source));
        } catch (IOException e) {
            throw UserCodeException.wrap(e);
        }
    }

    public static <T> void encode(Coder<T> coder, @Nullable T value, ByteSink sink) {
        try {
            coder.encode(value, sink);
        } catch (IOException e) {
            throw UserCodeException.wrap(e);
        }
    }

    /** The hash of an encoded key, which is the same in every JVM. */
    static long hash(byte[] bytes, int offset, int length) {
        CRC32C checksum = new CRC32C();
        checksum.update(bytes, offset, length);
        return checksum.getValue();
    }

    static int partitionOf(ByteSink key, int partitions) {
        long mixed = (hash(key.array(), 0, key.size()) * 0x9E3779B97F4A7C15L) >>> Integer.SIZE;
        return (int) ((mixed * partitions) >>> Integer.SIZE);
    }

    private static final class SourceStream extends InputStream {
        private final ByteSource source;

        SourceStream(ByteSource source) {
            this.source = source;
        }

        @Override
        public int read() {
            return source.hasMore() ? source.readByte() : -1;
        }

        @Override
        public int read(byte[] target, int offset, int length) throws IOException {
            if (!source.hasAtLeast(length)) {
                return super.read(target, offset, length);
            }
            int start = source.take(length);
            System.arraycopy(source.array(), start, target, offset, length);
            return length;
        }
    }
}
