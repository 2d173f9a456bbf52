package io.dispatchery.format.csv;

import io.dispatchery.client.io.FileSplit;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;

/**
 * The bytes of a split's rows. A row belongs to the split that has the line break before it, and the first split has the
 * header and the first row as well.
 */
final class RowRange extends InputStream {
    private static final int BUFFER = 64 << 10;

    private final InputStream stream;
    private final Layout layout;
    private final long end;
    private final byte[] one = new byte[1];
    private final long start;
    private long offset;
    private Quoting quoting;
    private boolean ended;

    /** @param quoting the state at the split's start, or at the start of the rows if that is later */
    RowRange(FileSplit split, Layout layout, Quoting quoting) throws IOException {
        this.layout = layout;
        this.quoting = quoting;
        this.end = Math.max(split.end(), layout.rowsStart());
        this.offset = split.start() == 0 ? layout.textStart() : Math.max(split.start(), layout.rowsStart());
        this.stream = new BufferedInputStream(split.file().open(offset), BUFFER);
        if (split.start() > 0) {
            do {
                ended = offset >= end || stream.read(one, 0, 1) < 0;
            } while (!ended && !endsRow(one, 0));
        }
        this.start = offset;
    }

    /** The offset in the file of the range's first byte. */
    long start() {
        return start;
    }

    /** The offset in the file of the next byte. */
    long offset() {
        return offset;
    }

    @Override
    public int read() throws IOException {
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public int read(byte[] target, int at, int length) throws IOException {
        if (offset >= end || ended) {
            return finishRow(target, at, length);
        }
        int count = stream.read(target, at, (int) Math.min(length, end - offset));
        if (count > 0 && end != FileSplit.END_OF_FILE) {
            int header = (int) Math.min(count, Math.max(0, layout.rowsStart() - offset));
            quoting = quoting.after(target, at + header, at + count, layout.separator());
        }
        offset += Math.max(count, 0);
        return count;
    }

    private int finishRow(byte[] target, int at, int length) throws IOException {
        int count = 0;
        while (!ended && count < length && stream.read(target, at + count, 1) > 0) {
            ended = endsRow(target, at + count++);
        }
        return count == 0 && length > 0 ? -1 : count;
    }

    private boolean endsRow(byte[] bytes, int at) {
        offset++;
        quoting = quoting.after(bytes, at, at + 1, layout.separator());
        return quoting != Quoting.QUOTED && (bytes[at] == '\n' || bytes[at] == '\r');
    }

    @Override
    public void close() throws IOException {
        stream.close();
    }
}
