package io.dispatchery.format.parquet;

import io.dispatchery.client.io.FormatWriter;
import io.dispatchery.client.io.WriteFormat;
import io.dispatchery.format.record.RecordType;
import java.io.IOException;
import java.io.OutputStream;

/** Writes Parquet files. */
record ParquetWriteFormat<T>(Class<T> type, ParquetWriteOptions options) implements WriteFormat<T> {
    @Override
    public String extension() {
        return ".parquet";
    }

    @Override
    public FormatWriter<T> open(OutputStream stream) throws IOException {
        return new RowGroupWriter<>(RecordType.of(type), options, stream);
    }

    /** Each open file holds a row group and its dictionaries in memory. */
    @Override
    public int maxOpenFiles() {
        return 2;
    }

    @Override
    public boolean isCompressible() {
        return false;
    }
}
