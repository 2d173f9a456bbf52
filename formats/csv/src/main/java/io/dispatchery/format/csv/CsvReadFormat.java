package io.dispatchery.format.csv;

import io.dispatchery.client.io.FileSplit;
import io.dispatchery.client.io.InputFile;
import io.dispatchery.client.io.RecordReader;
import io.dispatchery.client.io.ScanningFormat;
import io.dispatchery.client.text.TextRange;
import io.dispatchery.format.record.RecordType;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** Reads CSV in splits. A first pass over the quotes tells each split whether it starts inside a cell. */
record CsvReadFormat<T>(Class<T> type, ReadOptions options) implements ScanningFormat<T, CsvReadFormat.Transition> {
    private static final int BUFFER = 64 << 10;

    /** The state after a range of bytes, for each state that may hold before it, in the order of the enum. */
    record Transition(List<Quoting> ends) implements Serializable {
        Quoting from(Quoting start) {
            return ends.get(List.of(Quoting.values()).indexOf(start));
        }
    }

    @Override
    public boolean canSplit(InputFile file) throws IOException {
        return TextRange.canSplit(file, options.charset());
    }

    @Override
    public Transition scan(FileSplit split) throws IOException {
        Layout layout = layout(split);
        Quoting[] states = Quoting.values();
        long offset = Math.max(split.start(), layout.rowsStart());
        byte[] bytes = new byte[BUFFER];
        try (InputStream stream = split.file().open(offset)) {
            while (offset < split.end()) {
                int count = stream.read(bytes, 0, (int) Math.min(BUFFER, split.end() - offset));
                if (count < 0) {
                    break;
                }
                // The states soon merge into one or two, and each of those is followed once.
                Map<Quoting, Quoting> next = new EnumMap<>(Quoting.class);
                for (int i = 0; i < states.length; i++) {
                    states[i] =
                            next.computeIfAbsent(states[i], state -> state.after(bytes, 0, count, layout.separator()));
                }
                offset += count;
            }
        }
        return new Transition(List.of(states));
    }

    @Override
    public Transition combine(Transition before, Transition next) {
        return new Transition(before.ends().stream().map(next::from).toList());
    }

    @Override
    public RecordReader<T> open(FileSplit split) throws IOException {
        return new RowReader<>(type, split, layout(split), options, Quoting.CELL_START);
    }

    @Override
    public RecordReader<T> open(FileSplit split, Transition before) throws IOException {
        return new RowReader<>(type, split, layout(split), options, before.from(Quoting.CELL_START));
    }

    private Layout layout(FileSplit split) throws IOException {
        return LayoutSearch.find(split.file(), RecordType.of(type), options);
    }
}
