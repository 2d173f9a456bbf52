package io.dispatchery.format.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dispatchery.client.io.FileSplit;
import io.dispatchery.client.io.InputFile;
import io.dispatchery.client.io.ReadFormat;
import io.dispatchery.client.io.RecordReader;
import io.dispatchery.client.text.TextRange;
import io.dispatchery.format.record.RecordType;
import io.dispatchery.format.text.DirectoryColumns;
import io.dispatchery.format.text.TextOptions;
import java.io.IOException;

/** Reads JSON Lines in splits. JSON has no line break inside a string, so any line can start a split. */
record JsonReadFormat<T>(Class<T> type, TextOptions text, boolean missingAsNull) implements ReadFormat<T> {
    @Override
    public boolean canSplit(InputFile file) throws IOException {
        return TextRange.canSplit(file, UTF_8);
    }

    @Override
    public RecordReader<T> open(FileSplit split) throws IOException {
        RecordType record = RecordType.of(type);
        Binder.OfRecord binder = new Binder.OfRecord(
                record,
                new Binder.Rules(text, missingAsNull),
                new DirectoryColumns(split.file().name(), record, text.zone()));
        return new LineParser<>(TextRange.open(split, UTF_8), type, binder);
    }
}
