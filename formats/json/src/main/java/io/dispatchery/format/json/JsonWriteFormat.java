package io.dispatchery.format.json;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import io.dispatchery.client.io.FormatWriter;
import io.dispatchery.client.io.WriteFormat;
import io.dispatchery.format.record.BadValueException;
import io.dispatchery.format.record.Field;
import io.dispatchery.format.record.ListType;
import io.dispatchery.format.record.MapType;
import io.dispatchery.format.record.RecordType;
import io.dispatchery.format.record.Scalar;
import io.dispatchery.format.record.ValueType;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes each record as an object on a line. JSON has no NaN or Infinity, so those are written as strings. */
record JsonWriteFormat<T>(Class<T> type) implements WriteFormat<T> {
    private static final ValueType ANY = ValueType.Untyped.INSTANCE;
    private static final Scalar STRING = new Scalar(Scalar.Kind.STRING, String.class);

    @Override
    public String extension() {
        return ".jsonl";
    }

    @Override
    public FormatWriter<T> open(OutputStream stream) throws IOException {
        RecordType shape = RecordType.of(type);
        String place = "cannot write a " + shape + " as JSON";
        JsonGenerator out = Json.FACTORY.createGenerator(stream);
        return new FormatWriter<>() {
            @Override
            public void write(T record) throws IOException {
                try {
                    writeRecord(out, shape, record);
                } catch (BadValueException e) {
                    throw e.at(place, "field");
                } catch (StreamConstraintsException e) {
                    throw new BadValueException("it has more than " + Json.MAX_DEPTH + " levels of nesting")
                            .at(place, "field");
                }
                out.writeRaw('\n');
            }

            @Override
            public void finish() throws IOException {
                out.close();
            }
        };
    }

    private static void writeValue(JsonGenerator out, ValueType type, @Nullable Object value) throws IOException {
        if (value == null) {
            out.writeNull();
        } else if (type instanceof Scalar scalar) {
            writeScalar(out, scalar, value);
        } else if (type instanceof RecordType record) {
            writeRecord(out, record, value);
        } else if (type instanceof ListType list) {
            out.writeStartArray();
            for (Object element : list.elementsOf(value)) {
                writeValue(out, list.element(), element);
            }
            out.writeEndArray();
        } else if (type instanceof MapType map) {
            writeMap(out, map, (Map<?, ?>) value);
        } else {
            writeValue(out, typeOf(value), value);
        }
    }

    private static void writeRecord(JsonGenerator out, RecordType type, Object record) throws IOException {
        out.writeStartObject();
        for (Field field : type.fields()) {
            out.writeFieldName(field.name());
            try {
                writeValue(out, field.type(), field.get(record));
            } catch (BadValueException e) {
                throw e.in(field.name());
            }
        }
        out.writeEndObject();
    }

    private static void writeMap(JsonGenerator out, MapType type, Map<?, ?> entries) throws IOException {
        out.writeStartObject();
        for (Map.Entry<?, ?> entry : entries.entrySet()) {
            if (entry.getKey() == null) {
                throw new BadValueException("the map has a null key, which JSON cannot hold");
            }
            out.writeFieldName(type.key().formatAsUnicode(entry.getKey()));
            writeValue(out, type.value(), entry.getValue());
        }
        out.writeEndObject();
    }

    private static void writeScalar(JsonGenerator out, Scalar type, Object value) throws IOException {
        switch (type.kind()) {
            case BOOLEAN -> out.writeBoolean((Boolean) value);
            case BYTE, SHORT, INT, LONG -> out.writeNumber(((Number) value).longValue());
            case FLOAT -> out.writeNumber((Float) value);
            case DOUBLE -> out.writeNumber((Double) value);
            case BIG_INTEGER, BIG_DECIMAL -> out.writeNumber(type.format(value));
            default -> {
                String text = type.formatAsUnicode(value);
                if (text.length() > Json.MAX_STRING_LENGTH) {
                    throw new BadValueException("the text has more than " + Json.MAX_STRING_LENGTH
                            + " characters, which is the limit of a string; use Parquet");
                }
                out.writeString(text);
            }
        }
    }

    /** The type of a value in a field that is declared as {@code Object}. */
    private static ValueType typeOf(Object value) {
        if (value instanceof Map<?, ?>) {
            return new MapType(STRING, ANY);
        } else if (value instanceof Collection<?>) {
            return new ListType(List.class, ANY);
        }
        Scalar scalar = Scalar.of(value instanceof Enum<?> constant ? constant.getDeclaringClass() : value.getClass());
        try {
            return scalar != null ? scalar : RecordType.of(value.getClass());
        } catch (IllegalArgumentException e) {
            throw new BadValueException(String.valueOf(e.getMessage()));
        }
    }
}
