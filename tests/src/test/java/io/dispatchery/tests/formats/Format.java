package io.dispatchery.tests.formats;

import io.dispatchery.client.FileSink;
import io.dispatchery.client.Source;
import io.dispatchery.format.csv.Csv;
import io.dispatchery.format.json.JsonLines;
import io.dispatchery.format.parquet.Parquet;
import io.dispatchery.format.parquet.ParquetWriteOptions;
import java.nio.file.Path;

/** The formats, each with the SQL by which DuckDB reads a directory of it. */
enum Format {
    CSV(
            "read_csv('%s/*.csv', allow_quoted_nulls = false, all_varchar = true, delim = ',', quote = '\"', escape = '\"', new_line = '\\n')"),
    JSON("read_json('%s/*.jsonl')"),
    PARQUET("read_parquet('%s/*.parquet')");

    final String table;

    Format(String table) {
        this.table = table;
    }

    <T> Source<T> source(Path path, Class<T> type) {
        return switch (this) {
            case CSV -> Csv.source(path, type);
            case JSON -> JsonLines.source(path, type);
            case PARQUET -> Parquet.source(path, type);
        };
    }

    <T> FileSink<T> sink(Path path, Class<T> type) {
        return switch (this) {
            case CSV -> Csv.sink(path, type);
            case JSON -> JsonLines.sink(path, type);
            case PARQUET ->
                Parquet.sink(path, type, ParquetWriteOptions.defaults().nanoseconds());
        };
    }
}
