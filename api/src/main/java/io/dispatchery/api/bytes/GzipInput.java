package io.dispatchery.api.bytes;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.CRC32;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;
import java.util.zip.ZipException;

/**
 * Decompresses every member of a gzip stream. The JDK's reader takes a damaged or cut later member for the end of the
 * stream. This one throws {@link ZipException}, as it does for any bytes after the last member. Only a stream that ends
 * inside its first member, as one does while it is written, gives {@link EOFException}.
 */
public final class GzipInput extends InputStream {
    private static final int HEADER_CHECKSUM = 2;
    private static final int EXTRA = 4;
    private static final int NAME = 8;
    private static final int COMMENT = 16;
    private static final int RESERVED = 0xE0;

    private final InputStream source;
    private final Inflater inflater = new Inflater(true);
    private final CRC32 checksum = new CRC32();
    private final byte[] buffer = new byte[64 << 10];
    private int position;
    private int limit;
    private long members;
    private boolean inMember;
    private boolean afterWholeMember;

    public GzipInput(InputStream source) {
        this.source = source;
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
        if (length == 0) {
            return 0;
        }
        while (inMember || startMember()) {
            int count = inflate(target, offset, length);
            if (count > 0) {
                checksum.update(target, offset, count);
                return count;
            } else if (inflater.finished()) {
                endMember();
            }
        }
        return -1;
    }

    private int inflate(byte[] target, int offset, int length) throws IOException {
        if (!inflater.finished() && inflater.needsInput()) {
            requireByte();
            inflater.setInput(buffer, position, limit - position);
        }
        try {
            int count = inflater.inflate(target, offset, length);
            position = limit - inflater.getRemaining();
            return count;
        } catch (DataFormatException e) {
            throw new ZipException("member " + members + " is damaged (" + e.getMessage() + ")");
        }
    }

    private boolean startMember() throws IOException {
        if (members > 0 && !hasByte()) {
            return false;
        }
        checksum.reset();
        int flags = number(3) == 0x088B1F ? (int) number(1) : RESERVED;
        if ((flags & RESERVED) != 0) {
            throw new ZipException(
                    members == 0 ? "it has no gzip header" : "what follows member " + members + " has no gzip header");
        }
        members++;
        number(6);
        for (long left = (flags & EXTRA) == 0 ? 0 : number(2); left > 0; left--) {
            number(1);
        }
        skipText((flags & NAME) != 0);
        skipText((flags & COMMENT) != 0);
        if ((flags & HEADER_CHECKSUM) != 0 && (checksum.getValue() & 0xFFFF) != number(2)) {
            throw new ZipException("the header of member " + members + " is damaged");
        }
        checksum.reset();
        inflater.reset();
        inMember = true;
        return true;
    }

    private void skipText(boolean present) throws IOException {
        for (boolean more = present; more; ) {
            more = number(1) != 0;
        }
    }

    private void endMember() throws IOException {
        if (checksum.getValue() != number(4) || (inflater.getBytesWritten() & 0xFFFFFFFFL) != number(4)) {
            throw new ZipException("member " + members + " does not match its checksum");
        }
        inMember = false;
        afterWholeMember = true;
    }

    /** Reads a little-endian number, and adds its bytes to the checksum. */
    private long number(int bytes) throws IOException {
        long value = 0;
        for (int i = 0; i < bytes; i++) {
            requireByte();
            checksum.update(buffer[position]);
            value |= (buffer[position++] & 0xFFL) << (8 * i);
        }
        return value;
    }

    private void requireByte() throws IOException {
        if (!hasByte()) {
            throw afterWholeMember
                    ? new ZipException("it ends inside a later member")
                    : new EOFException("it ends early");
        }
    }

    private boolean hasByte() throws IOException {
        while (position == limit) {
            int count = source.read(buffer);
            if (count < 0) {
                return false;
            }
            position = 0;
            limit = count;
        }
        return true;
    }

    @Override
    public void close() throws IOException {
        inflater.end();
        source.close();
    }
}
