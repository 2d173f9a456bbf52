package io.dispatchery.format.parquet;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.SeekableByteChannel;
import java.util.zip.CRC32;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;

/** The pages of one column, read one at a time, so that memory does not grow with the size of a row group. */
final class Pages {
    private static final int BUFFER = 8 << 10;

    /** Bit-packed values are unpacked eight at a time, so a decoder may look this far beyond a page's end. */
    private static final int SLACK = 32;

    private final SeekableByteChannel channel;
    private final Codecs codecs;
    private ColumnMetaData chunk = new ColumnMetaData();
    private InputStream input = InputStream.nullInputStream();
    private byte[] bytes = new byte[0];

    Pages(SeekableByteChannel channel, Codecs codecs) {
        this.channel = channel;
        this.codecs = codecs;
    }

    /** Moves to the start of the column in a row group. */
    void open(ColumnMetaData next) {
        chunk = next;
        long start = Footer.start(next);
        input = new BufferedInputStream(new FileRange(channel, start, start + next.getTotal_compressed_size()), BUFFER);
    }

    /** The expanded bytes of the last page. The next page overwrites them. */
    byte[] bytes() {
        return bytes;
    }

    PageHeader next() throws IOException {
        PageHeader header = Util.readPageHeader(input);
        int length = header.getCompressed_page_size();
        int size = header.getUncompressed_page_size();
        if (length < 0
                || size < 0
                || length > chunk.getTotal_compressed_size()
                || size > chunk.getTotal_uncompressed_size()) {
            throw new IOException("a page is said to be larger than its column");
        }
        DataPageHeaderV2 second = header.getData_page_header_v2();
        int levels = second == null
                ? 0
                : second.getRepetition_levels_byte_length() + second.getDefinition_levels_byte_length();
        if (levels < 0 || levels > Math.min(length, size)) {
            throw new IOException("a page's levels are said to be larger than the page");
        }
        boolean compressed = chunk.getCodec() != CompressionCodec.UNCOMPRESSED
                && (second == null || second.isIs_compressed())
                && size > levels;
        int room = compressed ? size : length;
        if (bytes.length - SLACK < room) {
            bytes = new byte[Math.addExact(room, SLACK + room / 16)];
        }
        byte[] stored = compressed ? codecs.inputBuffer(length) : bytes;
        if (input.readNBytes(stored, 0, length) < length) {
            throw new EOFException("a page ends early");
        } else if (header.isSetCrc() && header.getCrc() != checksum(stored, length)) {
            throw new IOException("a page fails its checksum");
        } else if (!compressed) {
            return header.setUncompressed_page_size(Math.min(size, length));
        }
        System.arraycopy(stored, 0, bytes, 0, levels);
        codecs.expand(chunk.getCodec(), levels, length - levels, bytes, levels, size - levels);
        return header;
    }

    private static int checksum(byte[] stored, int length) {
        CRC32 crc = new CRC32();
        crc.update(stored, 0, length);
        return (int) crc.getValue();
    }
}
