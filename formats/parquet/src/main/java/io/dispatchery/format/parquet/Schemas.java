package io.dispatchery.format.parquet;

import static org.apache.parquet.schema.LogicalTypeAnnotation.dateType;
import static org.apache.parquet.schema.LogicalTypeAnnotation.decimalType;
import static org.apache.parquet.schema.LogicalTypeAnnotation.intType;
import static org.apache.parquet.schema.LogicalTypeAnnotation.listType;
import static org.apache.parquet.schema.LogicalTypeAnnotation.mapType;
import static org.apache.parquet.schema.LogicalTypeAnnotation.stringType;
import static org.apache.parquet.schema.LogicalTypeAnnotation.timeType;
import static org.apache.parquet.schema.LogicalTypeAnnotation.timestampType;
import static org.apache.parquet.schema.LogicalTypeAnnotation.uuidType;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.BINARY;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.BOOLEAN;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.DOUBLE;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.FLOAT;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.INT32;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.INT64;
import static org.apache.parquet.schema.Type.Repetition.OPTIONAL;
import static org.apache.parquet.schema.Type.Repetition.REQUIRED;

import io.dispatchery.format.record.Field;
import io.dispatchery.format.record.ListType;
import io.dispatchery.format.record.MapType;
import io.dispatchery.format.record.RecordType;
import io.dispatchery.format.record.Scalar;
import io.dispatchery.format.record.Scalar.Kind;
import io.dispatchery.format.record.ValueType;
import java.util.List;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Type.Repetition;
import org.apache.parquet.schema.Types;

/** The Parquet schema that a record is written with. */
final class Schemas {
    static final String LIST = "list";
    static final String ELEMENT = "element";
    static final String ENTRY = "key_value";
    static final String KEY = "key";
    static final String VALUE = "value";

    /** Spark and DuckDB read decimals of up to 38 digits. Those take 16 bytes, and up to 18 digits fit a long. */
    static final int MAX_PRECISION = 38;

    static final int LONG_PRECISION = 18;
    static final int WIDE_BYTES = 16;

    private Schemas() {}

    /** Whether Parquet has no type for such a value, or only one that would lose a part of it. */
    static boolean isStoredAsText(Kind kind) {
        return switch (kind) {
            case STRING, CHAR, ENUM, OFFSET_DATE_TIME, ZONED_DATE_TIME, DURATION -> true;
            default -> false;
        };
    }

    /** @throws IllegalArgumentException if the record has a field that no column can hold */
    static MessageType of(RecordType type, ParquetWriteOptions options) {
        return new MessageType(type.toString(), members(type, options));
    }

    private static List<Type> members(RecordType type, ParquetWriteOptions options) {
        return type.fields().stream()
                .map(field -> column(field.name(), field.type(), repetition(field), options, field))
                .toList();
    }

    private static Repetition repetition(Field field) {
        return field.isPrimitive() ? REQUIRED : OPTIONAL;
    }

    private static Type column(
            String name, ValueType type, Repetition repetition, ParquetWriteOptions options, Field field) {
        if (type instanceof Scalar scalar) {
            return primitive(scalar.kind(), repetition, options).named(name);
        } else if (type instanceof RecordType record) {
            return Types.buildGroup(repetition)
                    .addFields(members(record, options).toArray(Type[]::new))
                    .named(name);
        } else if (type instanceof ListType list) {
            Type element = column(ELEMENT, list.element(), OPTIONAL, options, field);
            return Types.buildGroup(repetition)
                    .as(listType())
                    .addField(Types.repeatedGroup().addField(element).named(LIST))
                    .named(name);
        } else if (type instanceof MapType map) {
            Type key = column(KEY, map.key(), REQUIRED, options, field);
            Type value = column(VALUE, map.value(), OPTIONAL, options, field);
            return Types.buildGroup(repetition)
                    .as(mapType())
                    .addField(Types.repeatedGroup().addFields(key, value).named(ENTRY))
                    .named(name);
        }
        throw new IllegalArgumentException("the field " + field.name()
                + " holds Object, and a Parquet column needs a type; declare what the field holds");
    }

    private static Types.PrimitiveBuilder<PrimitiveType> primitive(
            Kind kind, Repetition repetition, ParquetWriteOptions options) {
        TimeUnit unit = options.nanoseconds ? TimeUnit.NANOS : TimeUnit.MICROS;
        return switch (kind) {
            case BOOLEAN -> Types.primitive(BOOLEAN, repetition);
            case BYTE -> Types.primitive(INT32, repetition).as(intType(Byte.SIZE, true));
            case SHORT -> Types.primitive(INT32, repetition).as(intType(Short.SIZE, true));
            case INT -> Types.primitive(INT32, repetition);
            case LONG -> Types.primitive(INT64, repetition);
            case FLOAT -> Types.primitive(FLOAT, repetition);
            case DOUBLE -> Types.primitive(DOUBLE, repetition);
            case BIG_INTEGER -> decimal(MAX_PRECISION, 0, repetition);
            case BIG_DECIMAL -> decimal(options.precision, options.scale, repetition);
            case BYTES -> Types.primitive(BINARY, repetition);
            case UUID ->
                Types.primitive(FIXED_LEN_BYTE_ARRAY, repetition)
                        .length(WIDE_BYTES)
                        .as(uuidType());
            case DATE -> Types.primitive(INT32, repetition).as(dateType());
            case TIME -> Types.primitive(INT64, repetition).as(timeType(false, unit));
            case DATE_TIME -> Types.primitive(INT64, repetition).as(timestampType(false, unit));
            case INSTANT -> Types.primitive(INT64, repetition).as(timestampType(true, unit));
            case STRING, CHAR, ENUM, OFFSET_DATE_TIME, ZONED_DATE_TIME, DURATION ->
                Types.primitive(BINARY, repetition).as(stringType());
        };
    }

    private static Types.PrimitiveBuilder<PrimitiveType> decimal(int precision, int scale, Repetition repetition) {
        return (precision <= LONG_PRECISION
                        ? Types.primitive(INT64, repetition)
                        : Types.primitive(FIXED_LEN_BYTE_ARRAY, repetition).length(WIDE_BYTES))
                .as(decimalType(scale, precision));
    }
}
