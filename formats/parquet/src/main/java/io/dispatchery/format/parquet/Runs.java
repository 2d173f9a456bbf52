package io.dispatchery.format.parquet;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.parquet.column.values.bitpacking.BytePacker;
import org.apache.parquet.column.values.bitpacking.Packer;

/**
 * Decodes Parquet's mix of repeated and bit-packed runs, which holds levels and dictionary indexes. It fills an array
 * at a time, where Parquet's own decoder returns each value by itself.
 */
final class Runs {
    private static final int GROUP = 8;

    private final ByteBuffer bytes;
    private final int width;
    private final int end;
    private final BytePacker packer;
    private final int[] group = new int[GROUP];
    private int position;
    private int inGroup = GROUP;
    private long left;
    private boolean packed;
    private int repeated;

    Runs(byte[] bytes, int from, int to, int width) {
        this.bytes = ByteBuffer.wrap(bytes);
        this.position = from;
        this.end = to;
        this.width = width;
        this.packer = Packer.LITTLE_ENDIAN.newBytePacker(width);
    }

    void read(int[] values, int count) throws IOException {
        int at = 0;
        while (at < count) {
            if (left == 0) {
                startRun();
            }
            int to = at + (int) Math.min(left, count - at);
            left -= to - at;
            if (packed) {
                unpack(values, at, to);
            } else {
                Arrays.fill(values, at, to, repeated);
            }
            at = to;
        }
    }

    private void unpack(int[] values, int from, int to) throws IOException {
        int at = from;
        while (at < to) {
            if (inGroup < GROUP) {
                values[at++] = group[inGroup++];
                continue;
            } else if (position >= end && width > 0) {
                throw endsEarly();
            } else if (to - at >= GROUP) {
                packer.unpack8Values(bytes, position, values, at);
                at += GROUP;
            } else {
                packer.unpack8Values(bytes, position, group, 0);
                inGroup = 0;
            }
            position += width;
        }
    }

    private void startRun() throws IOException {
        long header = 0;
        int next;
        int shift = 0;
        do {
            next = nextByte();
            header |= (long) (next & 0x7F) << shift;
            shift += 7;
        } while (next >= 0x80 && shift < Integer.SIZE);
        packed = (header & 1) == 1;
        left = (header >>> 1) * (packed ? GROUP : 1);
        repeated = 0;
        for (int bit = 0; !packed && bit < width; bit += Byte.SIZE) {
            repeated |= nextByte() << bit;
        }
    }

    private int nextByte() throws IOException {
        if (position >= end) {
            throw endsEarly();
        }
        return bytes.get(position++) & 0xFF;
    }

    private static EOFException endsEarly() {
        return new EOFException("a page has fewer values than its header says");
    }
}
