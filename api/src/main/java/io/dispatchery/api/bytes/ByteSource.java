package io.dispatchery.api.bytes;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads what a {@link ByteSink} wrote, from an array or a stream. Not thread-safe. Bytes that end early or make no
 * sense throw {@link MalformedBytesException}, and no declared length is allocated before its bytes have arrived. A
 * failure of the stream is rethrown as {@link UncheckedIOException}.
 */
public final class ByteSource {
    private static final int FIRST_BUFFER = 4 << 10;
    private static final int USUAL_BUFFER = 64 << 10;
    private static final long UNKNOWN = -1;
    private static final byte[] NO_BYTES = {};

    private final @Nullable InputStream stream;

    /** How many bytes the stream has, if that is known. */
    private final long streamLength;

    private byte[] bytes;
    private int position;
    private int limit;
    /** The bytes that were consumed before the start of the array, which is negative if some were passed over. */
    private long discarded;

    public ByteSource(byte[] bytes) {
        this(bytes, 0, bytes.length);
    }

    public ByteSource(byte[] bytes, int offset, int length) {
        Objects.checkFromIndexSize(offset, length, bytes.length);
        this.stream = null;
        this.streamLength = UNKNOWN;
        this.bytes = bytes;
        this.position = offset;
        this.discarded = -offset;
        this.limit = offset + length;
    }

    /** Reads ahead in the stream, and does not close it. */
    public ByteSource(InputStream stream) {
        this(stream, UNKNOWN);
    }

    /** As {@link #ByteSource(InputStream)}, for a stream whose length can be trusted as if its bytes had arrived. */
    public ByteSource(InputStream stream, long length) {
        this.stream = stream;
        this.streamLength = length;
        this.bytes = new byte[FIRST_BUFFER];
    }

    /** Whether any byte is left. */
    public boolean hasMore() {
        return position < limit || fill(1);
    }

    /** Whether this many bytes are left. A source over a stream of unknown length reads and keeps them to find out. */
    public boolean hasAtLeast(int length) {
        return length <= limit - position
                || (streamLength == UNKNOWN ? fill(length) : length <= streamLength - consumed());
    }

    /** How many bytes lie before the next one. */
    public long consumed() {
        return discarded + position;
    }

    /** The backing array, valid until the next read. */
    public byte[] array() {
        return bytes;
    }

    /** Where the next byte is in {@link #array}. */
    public int position() {
        return position;
    }

    /** Moves within the array that this source was made over. */
    public void seek(int newPosition) {
        if (stream != null) {
            throw new IllegalStateException("a source over a stream cannot seek");
        }
        position = Objects.checkIndex(newPosition, limit + 1);
    }

    /** Consumes {@code length} bytes and returns where they start in {@link #array}, which this call may replace. */
    public int take(int length) {
        if (length < 0 || (length > limit - position && !fill(length))) {
            throw new MalformedBytesException("the data ends before a value of " + length + " bytes does");
        }
        position += length;
        return position - length;
    }

    /** A value from 0 to 255. */
    public int readByte() {
        int at = position < limit ? position++ : take(1);
        return bytes[at] & 0xFF;
    }

    public boolean readBoolean() {
        return readByte() != 0;
    }

    public int readInt() {
        int at = take(Integer.BYTES);
        return (int) ByteSink.INT.get(bytes, at);
    }

    public long readLong() {
        int at = take(Long.BYTES);
        return (long) ByteSink.LONG.get(bytes, at);
    }

    public long readVarLong() {
        int at = position;
        if (limit - at < Long.BYTES) {
            return readRestOfVarLong(0, 0);
        }
        long word = (long) ByteSink.LONG.get(bytes, at);
        long lastBytes = ~word & 0x8080808080808080L;
        if (lastBytes == 0) {
            position = at + Long.BYTES;
            return readRestOfVarLong(joinSevens(word), 7 * Long.BYTES);
        }
        position = at + (Long.numberOfTrailingZeros(lastBytes) >> 3) + 1;
        return joinSevens(word & (lastBytes ^ (lastBytes - 1)));
    }

    /** The low seven bits of each byte, side by side. */
    private static long joinSevens(long word) {
        long pairs = (word & 0x007F007F007F007FL) | ((word & 0x7F007F007F007F00L) >>> 1);
        long fours = (pairs & 0x00003FFF00003FFFL) | ((pairs & 0x3FFF00003FFF0000L) >>> 2);
        return (fours & 0xFFFFFFFL) | ((fours >>> 32) << 28);
    }

    private long readRestOfVarLong(long lowBits, int firstShift) {
        long value = lowBits;
        for (int shift = firstShift; shift < Long.SIZE; shift += 7) {
            int next = readByte();
            value |= (long) (next & 0x7F) << shift;
            if (next < 0x80) {
                return value;
            }
        }
        throw new MalformedBytesException("a number has more than 64 bits");
    }

    /** A number from {@link ByteSink#writeVarLong} that must fit an {@code int} and not be negative. */
    public int readCount() {
        long count = readVarLong();
        if (count < 0 || count > Integer.MAX_VALUE) {
            throw new MalformedBytesException("a count of " + count + " is out of range");
        }
        return (int) count;
    }

    public byte[] readBytes() {
        int length = readCount();
        if (length == 0) {
            return NO_BYTES;
        }
        int at = take(length);
        return Arrays.copyOfRange(bytes, at, at + length);
    }

    public String readString() {
        int length = readCount();
        int at = take(length);
        return new String(bytes, at, length, UTF_8);
    }

    /** The reader must consume at least one byte for each item. */
    public <T> List<T> readList(Function<ByteSource, T> reader) {
        int count = readCount();
        if (count == 0) {
            return List.of();
        }
        List<T> items = new ArrayList<>(Math.min(count, 1024));
        for (int i = 0; i < count; i++) {
            items.add(reader.apply(this));
        }
        return items;
    }

    public <V> Map<String, V> readMap(Function<ByteSource, V> reader) {
        int count = readCount();
        if (count == 0) {
            return Map.of();
        }
        Map<String, V> map = new LinkedHashMap<>();
        for (int i = 0; i < count; i++) {
            map.put(readString(), reader.apply(this));
        }
        return map;
    }

    private boolean fill(int wanted) {
        if (stream == null) {
            return false;
        }
        boolean wasFull = limit == bytes.length;
        byte[] target = wasFull && bytes.length < USUAL_BUFFER ? new byte[2 * bytes.length] : bytes;
        System.arraycopy(bytes, position, target, 0, limit - position);
        bytes = target;
        discarded += position;
        limit -= position;
        position = 0;
        try {
            while (limit < wanted) {
                if (limit == bytes.length) {
                    bytes = Arrays.copyOf(bytes, (int) Math.min(wanted, 2L * bytes.length));
                }
                int read = stream.read(bytes, limit, bytes.length - limit);
                if (read < 0) {
                    return false;
                }
                limit += read;
            }
            return true;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
