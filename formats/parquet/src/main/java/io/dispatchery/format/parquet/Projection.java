package io.dispatchery.format.parquet;

import io.dispatchery.format.record.BadValueException;
import io.dispatchery.format.record.Field;
import io.dispatchery.format.record.ListType;
import io.dispatchery.format.record.MapType;
import io.dispatchery.format.record.RecordType;
import io.dispatchery.format.record.Scalar;
import io.dispatchery.format.record.ValueType;
import io.dispatchery.format.text.DirectoryColumns;
import java.nio.channels.SeekableByteChannel;
import java.util.Arrays;
import java.util.List;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.ListLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.MapKeyValueTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.MapLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.UnknownLogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/** Matches a record's fields with a file's schema. Columns that no field names get no cursor, and are never read. */
final class Projection {
    private final MessageType schema;
    private final Calendars calendars;
    private final SeekableByteChannel channel;
    private final boolean missingAsNull;
    private final Codecs codecs = new Codecs();

    Projection(Footer footer, SeekableByteChannel channel, boolean missingAsNull) {
        this.schema = footer.schema();
        this.calendars = footer.calendars();
        this.channel = channel;
        this.missingAsNull = missingAsNull;
    }

    Rows onto(RecordType type, String file) {
        List<String> names = namesIn(schema);
        int[] found = type.columnsIn(names);
        @Nullable Object[] defaults = new DirectoryColumns(file, type, null).valuesBeside(found, names, missingAsNull);
        return new Rows(
                type, new Assembly.OfRecord(type, 0, parts(type, found, schema, new String[0]), null), defaults);
    }

    private Assembly.OfRecord record(RecordType type, GroupType group, String[] path) {
        List<String> names = namesIn(group);
        int[] found = type.columnsIn(names);
        type.checkColumns(found, names, missingAsNull, field -> false);
        boolean anyFound = Arrays.stream(found).anyMatch(index -> index != RecordType.NONE);
        return new Assembly.OfRecord(
                type,
                schema.getMaxDefinitionLevel(path),
                parts(type, found, group, path),
                anyFound ? null : new Assembly.Unread(anyColumn(group, path), schema.getMaxRepetitionLevel(path)));
    }

    private static List<String> namesIn(GroupType group) {
        return group.getFields().stream().map(Type::getName).toList();
    }

    /** A column at or below this place, of which only the levels count. */
    private ColumnCursor anyColumn(Type place, String[] path) {
        if (place.isPrimitive()) {
            return cursor(path, (raw, bytes) -> true, true);
        }
        Type first = place.asGroupType().getType(0);
        return anyColumn(first, below(path, first));
    }

    private ColumnCursor cursor(String[] path, Conversion conversion, boolean immutable) {
        return new ColumnCursor(schema.getColumnDescription(path), new Pages(channel, codecs), conversion, immutable);
    }

    private @Nullable Assembly[] parts(RecordType type, int[] found, GroupType group, String[] path) {
        @Nullable Assembly[] parts = new Assembly[found.length];
        for (int i = 0; i < parts.length; i++) {
            Field field = type.fields().get(i);
            try {
                parts[i] = found[i] == RecordType.NONE ? null : member(field.type(), group.getType(found[i]), path);
            } catch (BadValueException e) {
                throw e.in(field.name());
            }
        }
        return parts;
    }

    /** A member of a group. If it is repeated, then it is a list in Parquet's oldest form. */
    private Assembly member(ValueType type, Type column, String[] parent) {
        String[] path = below(parent, column);
        if (!column.isRepetition(Type.Repetition.REPEATED)) {
            return value(type, column, path);
        } else if (type instanceof ListType list) {
            return new Assembly.OfList(list, levels(path), value(list.element(), column, path));
        }
        throw mismatch("lists", type, "a List");
    }

    private Assembly value(ValueType type, Type column, String[] path) {
        LogicalTypeAnnotation logical = column.getLogicalTypeAnnotation();
        if (column.isPrimitive() && logical instanceof UnknownLogicalTypeAnnotation) {
            return new Assembly.OfColumn(cursor(path, Conversions.OF_NULLS, true));
        } else if (column.isPrimitive()) {
            if (!(type instanceof Scalar scalar)) {
                throw mismatch("single values", type, "a number, a String or a time");
            }
            return new Assembly.OfColumn(cursor(
                    path,
                    Conversions.of(column.asPrimitiveType(), scalar, calendars),
                    scalar.kind() != Scalar.Kind.BYTES));
        } else if (logical instanceof ListLogicalTypeAnnotation) {
            if (!(type instanceof ListType list)) {
                throw mismatch("lists", type, "a List");
            }
            return list(list, column.asGroupType(), path);
        } else if (logical instanceof MapLogicalTypeAnnotation || logical instanceof MapKeyValueTypeAnnotation) {
            if (!(type instanceof MapType map)) {
                throw mismatch("maps", type, "a Map");
            }
            GroupType entry = column.asGroupType().getType(0).asGroupType();
            String[] entryPath = below(path, entry);
            return new Assembly.OfMap(
                    map,
                    levels(entryPath),
                    member(map.key(), entry.getType(0), entryPath),
                    member(map.value(), entry.getType(1), entryPath));
        } else if (type instanceof RecordType record) {
            return record(record, column.asGroupType(), path);
        }
        throw mismatch("structs", type, "a record");
    }

    /** Older writers leave out the group around each element. Parquet's specification gives these signs of that. */
    private Assembly list(ListType type, GroupType column, String[] path) {
        Type repeated = column.getType(0);
        String[] repeatedPath = below(path, repeated);
        boolean isElement = repeated.isPrimitive()
                || repeated.asGroupType().getFieldCount() > 1
                || repeated.asGroupType().getType(0).isRepetition(Type.Repetition.REPEATED)
                || repeated.getName().equals("array")
                || repeated.getName().equals(column.getName() + "_tuple");
        return new Assembly.OfList(
                type,
                levels(repeatedPath),
                isElement
                        ? value(type.element(), repeated, repeatedPath)
                        : member(type.element(), repeated.asGroupType().getType(0), repeatedPath));
    }

    private Assembly.Repeated levels(String[] path) {
        return new Assembly.Repeated(schema.getMaxDefinitionLevel(path), schema.getMaxRepetitionLevel(path));
    }

    private static String[] below(String[] parent, Type child) {
        String[] path = Arrays.copyOf(parent, parent.length + 1);
        path[parent.length] = child.getName();
        return path;
    }

    private static BadValueException mismatch(String holds, ValueType type, String fitting) {
        return new BadValueException("it holds " + holds + ", which " + type + " does not; declare it as " + fitting);
    }
}
