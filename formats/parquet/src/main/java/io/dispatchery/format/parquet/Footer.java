package io.dispatchery.format.parquet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.dispatchery.format.record.BadValueException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.SeekableByteChannel;
import java.util.List;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Util;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.schema.MessageType;

/** The schema and the row groups that the end of a Parquet file lists. */
record Footer(MessageType schema, List<RowGroup> groups, Calendars calendars) {
    private static final String MAGIC = "PAR1";
    private static final String ENCRYPTED_MAGIC = "PARE";
    private static final int TAIL_BYTES = Integer.BYTES + MAGIC.length();
    private static final int MAX_BYTES = 100 << 20;

    static Footer read(SeekableByteChannel channel, long size) throws IOException {
        byte[] tail = new FileRange(channel, Math.max(0, size - TAIL_BYTES), size).readNBytes(TAIL_BYTES);
        String magic = tail.length < TAIL_BYTES ? "" : new String(tail, Integer.BYTES, MAGIC.length(), ISO_8859_1);
        if (magic.equals(ENCRYPTED_MAGIC)) {
            throw encrypted();
        } else if (!magic.equals(MAGIC)) {
            boolean begun = MAGIC.equals(new String(new FileRange(channel, 0, size).readNBytes(4), ISO_8859_1));
            throw new BadValueException(
                    begun || size == 0
                            ? "it is cut short, or its writer has not finished: it lacks Parquet's footer"
                            : "it is not a Parquet file; name only those, with a glob such as *.parquet");
        }
        int length = ByteBuffer.wrap(tail).order(ByteOrder.LITTLE_ENDIAN).getInt();
        long end = size - TAIL_BYTES;
        if (length < 0 || length > end) {
            throw new IOException("its footer is said to have " + length + " bytes");
        } else if (length > MAX_BYTES) {
            throw new BadValueException("its footer has more than 100 MiB; write the data as several files");
        }
        FileMetaData metadata = Util.readFileMetaData(
                new ByteArrayInputStream(new FileRange(channel, end - length, end).readNBytes(length)), MAX_BYTES);
        if (metadata.isSetEncryption_algorithm()) {
            throw encrypted();
        }
        List<RowGroup> groups = metadata.getRow_groups();
        for (RowGroup group : groups) {
            if (group.getNum_rows() != 0 && (group.getNum_rows() < 0 || start(group) < 0 || start(group) >= size)) {
                throw new IOException("a row group lies outside the file");
            }
        }
        MessageType schema = new ParquetMetadataConverter()
                .fromParquetMetadata(metadata.setRow_groups(List.of()))
                .getFileMetaData()
                .getSchema();
        return new Footer(schema, groups, Calendars.of(metadata.getKey_value_metadata()));
    }

    private static BadValueException encrypted() {
        return new BadValueException("it is encrypted, which is not read");
    }

    /** The offset that decides which split a row group belongs to. */
    static long start(RowGroup group) {
        return start(group.getColumns().get(0).getMeta_data());
    }

    static long start(ColumnMetaData chunk) {
        long dictionary = chunk.getDictionary_page_offset();
        return dictionary > 0 && dictionary < chunk.getData_page_offset() ? dictionary : chunk.getData_page_offset();
    }
}
