package io.dispatchery.format.parquet;

import io.dispatchery.format.record.BadValueException;
import io.dispatchery.format.record.Batch;
import io.dispatchery.format.record.Field;
import io.dispatchery.format.record.RecordType;
import io.dispatchery.format.record.Scalar;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Builds a file's rows. Plain columns are decoded for a batch of rows at a time, and nested values for each row. */
final class Rows {
    private final RecordType type;
    private final Assembly.OfRecord assembly;
    private final Batch batch;
    private final int[] nestedFields;

    /** For each field that has no plain column, its values in the batch. */
    private final @Nullable Object[][] others;

    private int row;
    private int soundRows;

    /** What is wrong with the row after the sound ones. */
    private @Nullable BadValueException fault;

    /** @param defaults for each field, its value if the file has no column for it */
    Rows(RecordType type, Assembly.OfRecord assembly, @Nullable Object[] defaults) {
        this.type = type;
        this.assembly = assembly;
        int fields = type.fields().size();
        batch = new Batch(fields);
        others = new Object[fields][];
        nestedFields = IntStream.range(0, fields)
                .filter(i -> assembly.parts[i] != null && plain(i) == null)
                .toArray();
        for (int i = 0; i < fields; i++) {
            others[i] = new Object[plain(i) == null ? ColumnCursor.BLOCK : 0];
            batch.setObjects(i, others[i]);
            Object value = defaults[i];
            if (value != null && type.fields().get(i).isPrimitive()) {
                long[] bits = new long[ColumnCursor.BLOCK];
                Arrays.fill(bits, Batch.bitsOf(value));
                batch.setBits(i, bits);
            } else {
                Arrays.fill(others[i], value);
            }
        }
    }

    List<ColumnCursor> columns() {
        return assembly.columns;
    }

    private @Nullable ColumnCursor plain(int field) {
        return assembly.parts[field] instanceof Assembly.OfColumn part ? part.columns.get(0) : null;
    }

    /** The next row, of a row group that has this many left. */
    Object next(long left) throws IOException {
        while (row == soundRows) {
            decodeBatch(left);
        }
        for (int field : nestedFields) {
            others[field][row] = assembly.readField(field);
        }
        batch.moveTo(row);
        Object record = type.create(batch);
        for (int field : nestedFields) {
            others[field][row] = null;
        }
        row++;
        return record;
    }

    private void decodeBatch(long left) throws IOException {
        if (fault != null) {
            throw fault;
        }
        int count = (int) Math.min(left, ColumnCursor.BLOCK);
        for (int i = 0; i < others.length; i++) {
            ColumnCursor column = plain(i);
            count = column == null ? count : Math.min(count, column.available());
        }
        row = 0;
        soundRows = count;
        for (int i = 0; i < others.length; i++) {
            ColumnCursor column = plain(i);
            Field field = type.fields().get(i);
            if (column == null) {
                continue;
            } else if (field.isPrimitive()) {
                batch.setBits(i, column.takeBits(count, ((Scalar) field.type()).type()));
            } else {
                batch.setObjects(i, column.takeObjects(count));
            }
            if (column.sound() < soundRows) {
                soundRows = column.sound();
                fault = column.fault().in(field.name());
            }
        }
    }
}
