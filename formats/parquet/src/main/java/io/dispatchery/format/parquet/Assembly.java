package io.dispatchery.format.parquet;

import io.dispatchery.format.record.BadValueException;
import io.dispatchery.format.record.Field;
import io.dispatchery.format.record.ListType;
import io.dispatchery.format.record.MapType;
import io.dispatchery.format.record.RecordType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Builds a value from the entries of the columns below one place in the schema. */
abstract class Assembly {
    /** The columns that are read. Any of them tells whether the value is null, and how many elements it has. */
    final List<ColumnCursor> columns;

    private Assembly(List<ColumnCursor> columns) {
        this.columns = columns;
    }

    abstract @Nullable Object read() throws IOException;

    /** Passes the value if it is not defined up to this level. It then has one entry in each column. */
    final boolean passIfBelow(int definition) throws IOException {
        if (definition == 0 || columns.get(0).definition() >= definition) {
            return false;
        }
        for (ColumnCursor column : columns) {
            column.take();
        }
        return true;
    }

    private static List<ColumnCursor> columnsOf(@Nullable Assembly... parts) {
        List<ColumnCursor> columns = new ArrayList<>();
        for (Assembly part : parts) {
            columns.addAll(part == null ? List.of() : part.columns);
        }
        return columns;
    }

    static final class OfColumn extends Assembly {
        private final ColumnCursor column;

        OfColumn(ColumnCursor column) {
            super(List.of(column));
            this.column = column;
        }

        @Override
        @Nullable
        Object read() throws IOException {
            return column.take();
        }
    }

    /** A column of a struct that has none of the record's fields. It shows where the structs are, and which are null. */
    record Unread(ColumnCursor column, int repetition) {
        void pass() throws IOException {
            do {
                column.take();
            } while (column.repetition() > repetition);
        }
    }

    static final class OfRecord extends Assembly {
        private final RecordType type;
        private final int definition;
        private final @Nullable Unread unread;
        final @Nullable Assembly[] parts;

        /** A field that the file lacks has no part. */
        OfRecord(RecordType type, int definition, @Nullable Assembly[] parts, @Nullable Unread unread) {
            super(unread == null ? columnsOf(parts) : List.of(unread.column()));
            this.unread = unread;
            this.type = type;
            this.definition = definition;
            this.parts = parts;
        }

        @Override
        @Nullable
        Object read() throws IOException {
            if (passIfBelow(definition)) {
                return null;
            } else if (unread != null) {
                unread.pass();
            }
            @Nullable Object[] values = new Object[parts.length];
            for (int i = 0; i < parts.length; i++) {
                values[i] = readField(i);
            }
            return type.create(values);
        }

        @Nullable
        Object readField(int index) throws IOException {
            Field field = type.fields().get(index);
            Assembly part = parts[index];
            try {
                Object value = part == null ? null : part.read();
                if (value == null) {
                    field.checkNullable();
                }
                return value;
            } catch (BadValueException e) {
                throw e.in(field.name());
            }
        }
    }

    /** The levels of a repeated group: the definition level of its elements, and their repetition level. */
    record Repeated(int definition, int repetition) {}

    static final class OfList extends Assembly {
        private final ListType type;
        private final Repeated levels;
        private final Assembly element;

        OfList(ListType type, Repeated levels, Assembly element) {
            super(element.columns);
            this.type = type;
            this.levels = levels;
            this.element = element;
        }

        @Override
        @Nullable
        Object read() throws IOException {
            if (passIfBelow(levels.definition() - 1)) {
                return null;
            }
            List<@Nullable Object> elements = new ArrayList<>();
            try {
                for (boolean more = !passIfBelow(levels.definition());
                        more;
                        more = columns.get(0).repetition() == levels.repetition()) {
                    elements.add(element.read());
                }
            } catch (BadValueException e) {
                throw e.atIndex(elements.size());
            }
            return type.create(elements);
        }
    }

    static final class OfMap extends Assembly {
        private final MapType type;
        private final Repeated levels;
        private final Assembly key;
        private final Assembly value;

        OfMap(MapType type, Repeated levels, Assembly key, Assembly value) {
            super(columnsOf(key, value));
            this.type = type;
            this.levels = levels;
            this.key = key;
            this.value = value;
        }

        @Override
        @Nullable
        Object read() throws IOException {
            if (passIfBelow(levels.definition() - 1)) {
                return null;
            }
            Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
            for (boolean more = !passIfBelow(levels.definition());
                    more;
                    more = columns.get(0).repetition() == levels.repetition()) {
                Object next = key.read();
                if (entries.containsKey(next)) {
                    throw new BadValueException("the key " + next + " comes twice, which " + type + " cannot hold");
                }
                entries.put(next, value.read());
            }
            return entries;
        }
    }
}
