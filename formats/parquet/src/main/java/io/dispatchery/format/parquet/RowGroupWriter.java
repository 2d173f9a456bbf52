package io.dispatchery.format.parquet;

import io.dispatchery.client.io.FormatWriter;
import io.dispatchery.format.record.BadValueException;
import io.dispatchery.format.record.RecordType;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;
import org.apache.parquet.column.ColumnWriteStore;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.compression.CompressionCodecFactory.BytesInputCompressor;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** Writes one file, a row group at a time, with the parts of Parquet's library that need no Hadoop. */
final class RowGroupWriter<T> implements FormatWriter<T> {
    private static final int PAGE_BYTES = 256 << 10;
    private static final int LONGEST_STATISTIC = 256;

    /** The columns share this, since a dictionary takes about ten times its stored size on the heap while it is built. */
    private static final int DICTIONARY_BYTES = 1 << 20;

    private final RecordType type;
    private final ParquetWriteOptions options;
    private final MessageType schema;
    private final BytesInputCompressor compressor;
    private final ParquetFileWriter file;
    private final ParquetProperties properties;
    private @Nullable Group group;

    RowGroupWriter(RecordType type, ParquetWriteOptions options, OutputStream stream) throws IOException {
        this.type = type;
        this.options = options;
        schema = Schemas.of(type, options);
        properties = ParquetProperties.builder()
                .withPageSize(PAGE_BYTES)
                .withDictionaryPageSize(
                        Math.max(1, DICTIONARY_BYTES / schema.getColumns().size()))
                .withMinRowCountForPageSizeCheck(2)
                .build();
        compressor = Codecs.compressor(options.codec);
        file = new ParquetFileWriter(
                new StreamFile(stream),
                schema,
                ParquetFileWriter.Mode.CREATE,
                options.rowGroupBytes,
                0,
                properties.getColumnIndexTruncateLength(),
                LONGEST_STATISTIC,
                true);
        file.start();
    }

    @Override
    public void write(T record) throws IOException {
        if (group == null) {
            group = new Group();
        }
        try {
            group.shredder.write(type, record);
        } catch (BadValueException e) {
            throw e.at("cannot write a " + type + " as Parquet", "field");
        }
        group.rows++;
        if (group.columns.getBufferedSize() >= options.rowGroupBytes) {
            flush();
        }
    }

    private void flush() throws IOException {
        if (group != null) {
            group.shredder.flush();
            file.startBlock(group.rows);
            group.columns.flush();
            group.pages.flushToFileWriter(file);
            file.endBlock();
            group = null;
        }
    }

    @Override
    public void finish() throws IOException {
        flush();
        file.end(Map.of());
    }

    /** The rows that are not in the file yet. */
    private final class Group {
        final ColumnChunkPageWriteStore pages = new ColumnChunkPageWriteStore(
                compressor, schema, properties.getAllocator(), properties.getColumnIndexTruncateLength(), true);
        final ColumnWriteStore columns = properties.newColumnWriteStore(schema, pages);
        final Shredder shredder =
                new Shredder(new ColumnIOFactory().getColumnIO(schema).getRecordWriter(columns), options);
        long rows;
    }

    private static final class StreamFile extends PositionOutputStream implements OutputFile {
        private final OutputStream stream;
        private long position;

        StreamFile(OutputStream stream) {
            this.stream = stream;
        }

        @Override
        public long getPos() {
            return position;
        }

        @Override
        public void write(int next) throws IOException {
            stream.write(next);
            position++;
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            stream.write(bytes, offset, length);
            position += length;
        }

        @Override
        public PositionOutputStream create(long blockSizeHint) {
            return this;
        }

        @Override
        public PositionOutputStream createOrOverwrite(long blockSizeHint) {
            return this;
        }

        @Override
        public boolean supportsBlockSize() {
            return false;
        }

        @Override
        public long defaultBlockSize() {
            return 0;
        }
    }
}
