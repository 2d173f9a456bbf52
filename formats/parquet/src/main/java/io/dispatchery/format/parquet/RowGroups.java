package io.dispatchery.format.parquet;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.client.io.FilePositions;
import io.dispatchery.client.io.FileSplit;
import io.dispatchery.client.io.RecordReader;
import io.dispatchery.format.record.BadValueException;
import io.dispatchery.format.record.RecordType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.SeekableByteChannel;
import java.util.Iterator;
import org.apache.parquet.format.RowGroup;
import org.jspecify.annotations.Nullable;

/** The records of the row groups that start in one split. */
final class RowGroups<T> implements RecordReader<T> {
    private final FileSplit split;
    private final Class<T> type;
    private final SeekableByteChannel channel;
    private final Iterator<RowGroup> groups;
    private final Rows rows;

    /** The number in the file, from 1, of the row that is being read. */
    private long row;

    private long leftInGroup;

    RowGroups(FileSplit split, Class<T> type, boolean missingAsNull) throws IOException {
        this.split = split;
        this.type = type;
        channel = split.file().channel();
        try {
            Footer footer = Footer.read(channel, split.file().size());
            groups = footer.groups().iterator();
            rows = new Projection(footer, channel, missingAsNull)
                    .onto(RecordType.of(type), split.file().name());
        } catch (IOException | RuntimeException e) {
            throw explained(e, split.file().name());
        }
    }

    @Override
    public @Nullable T read() throws IOException {
        try {
            if (leftInGroup == 0 && !nextGroup()) {
                return null;
            }
            row++;
            return type.cast(rows.next(leftInGroup--));
        } catch (IOException | RuntimeException e) {
            throw explained(e, split.file().name() + ", row " + row);
        }
    }

    @Override
    public String describePosition() {
        return FilePositions.of("row", row, split.file().name());
    }

    private boolean nextGroup() throws IOException {
        for (ColumnCursor column : rows.columns()) {
            if (column.hasMore()) {
                throw new IOException("a column has more values than its row group has rows");
            }
        }
        while (groups.hasNext()) {
            RowGroup group = groups.next();
            if (group.getNum_rows() > 0 && Footer.start(group) >= split.start() && Footer.start(group) < split.end()) {
                for (ColumnCursor column : rows.columns()) {
                    column.open(group);
                }
                leftInGroup = group.getNum_rows();
                return true;
            }
            row += group.getNum_rows();
        }
        return false;
    }

    /** Decoders throw all kinds of exception for damaged bytes. Only a failure of the file system is passed on as it is. */
    private static RuntimeException explained(Exception failure, String place) throws IOException {
        if (failure instanceof UncheckedIOException unchecked) {
            throw unchecked.getCause();
        } else if (failure instanceof DispatcheryException known) {
            return known;
        } else if (failure instanceof BadValueException problem) {
            return problem.at(place, "column");
        }
        return new PermanentFailureException(
                place + ": the file is damaged (" + (failure instanceof IOException ? failure.getMessage() : failure)
                        + "); write or copy it again",
                failure);
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
