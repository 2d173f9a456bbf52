package io.dispatchery.format.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dispatchery.format.record.BadValueException;
import io.dispatchery.format.record.Field;
import io.dispatchery.format.record.ListType;
import io.dispatchery.format.record.MapType;
import io.dispatchery.format.record.RecordType;
import io.dispatchery.format.record.Scalar;
import io.dispatchery.format.record.ValueType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.RecordConsumer;
import org.jspecify.annotations.Nullable;

/** Hands records to Parquet's column writers, in the shape that {@link Schemas} gives. No value is rounded. */
final class Shredder {
    private static final int NANOS_IN_MICRO = 1_000;

    private final RecordConsumer out;
    private final ParquetWriteOptions options;

    Shredder(RecordConsumer out, ParquetWriteOptions options) {
        this.out = out;
        this.options = options;
    }

    void write(RecordType type, Object record) {
        out.startMessage();
        writeFields(type, record);
        out.endMessage();
    }

    /** Writes the nulls that the column writers have not been told of yet. */
    void flush() {
        out.flush();
    }

    private void writeFields(RecordType type, Object record) {
        List<Field> fields = type.fields();
        for (int i = 0; i < fields.size(); i++) {
            Field field = fields.get(i);
            try {
                writeMember(field.name(), i, field.type(), field.get(record));
            } catch (BadValueException e) {
                throw e.in(field.name());
            }
        }
    }

    private void writeMember(String name, int index, ValueType type, @Nullable Object value) {
        if (value == null) {
            return;
        }
        out.startField(name, index);
        if (type instanceof Scalar scalar) {
            writeScalar(scalar, value);
        } else {
            out.startGroup();
            if (type instanceof RecordType record) {
                writeFields(record, value);
            } else if (type instanceof ListType list) {
                writeElements(list, list.elementsOf(value));
            } else {
                writeEntries((MapType) type, (Map<?, ?>) value);
            }
            out.endGroup();
        }
        out.endField(name, index);
    }

    private void writeElements(ListType type, Collection<?> elements) {
        if (elements.isEmpty()) {
            return;
        }
        out.startField(Schemas.LIST, 0);
        for (Object element : elements) {
            out.startGroup();
            writeMember(Schemas.ELEMENT, 0, type.element(), element);
            out.endGroup();
        }
        out.endField(Schemas.LIST, 0);
    }

    private void writeEntries(MapType type, Map<?, ?> entries) {
        if (entries.isEmpty()) {
            return;
        }
        out.startField(Schemas.ENTRY, 0);
        for (Map.Entry<?, ?> entry : entries.entrySet()) {
            if (entry.getKey() == null) {
                throw new BadValueException("the map has a null key, which Parquet cannot hold");
            }
            out.startGroup();
            writeMember(Schemas.KEY, 0, type.key(), entry.getKey());
            writeMember(Schemas.VALUE, 1, type.value(), entry.getValue());
            out.endGroup();
        }
        out.endField(Schemas.ENTRY, 0);
    }

    private void writeScalar(Scalar type, Object value) {
        try {
            switch (type.kind()) {
                case BOOLEAN -> out.addBoolean((Boolean) value);
                case BYTE, SHORT, INT -> out.addInteger(((Number) value).intValue());
                case LONG -> out.addLong((Long) value);
                case FLOAT -> out.addFloat((Float) value);
                case DOUBLE -> out.addDouble((Double) value);
                case BIG_INTEGER -> writeDecimal(new BigDecimal((BigInteger) value), Schemas.MAX_PRECISION, 0);
                case BIG_DECIMAL -> writeDecimal((BigDecimal) value, options.precision, options.scale);
                case BYTES -> out.addBinary(Binary.fromReusedByteArray((byte[]) value));
                case UUID -> writeId((UUID) value);
                case DATE -> out.addInteger(Math.toIntExact(((LocalDate) value).toEpochDay()));
                case TIME -> writeTime(Instant.ofEpochSecond(0, ((LocalTime) value).toNanoOfDay()), value);
                case DATE_TIME -> writeTime(((LocalDateTime) value).toInstant(ZoneOffset.UTC), value);
                case INSTANT -> writeTime((Instant) value, value);
                default ->
                    out.addBinary(Binary.fromConstantByteArray(
                            type.formatAsUnicode(value).getBytes(UTF_8)));
            }
        } catch (ArithmeticException e) {
            throw new BadValueException(value + " is beyond the years that its column can hold");
        }
    }

    private void writeId(UUID id) {
        out.addBinary(Binary.fromConstantByteArray(ByteBuffer.allocate(Schemas.WIDE_BYTES)
                .putLong(id.getMostSignificantBits())
                .putLong(id.getLeastSignificantBits())
                .array()));
    }

    private void writeTime(Instant instant, Object original) {
        int unit = options.nanoseconds ? 1 : NANOS_IN_MICRO;
        if (instant.getNano() % unit != 0) {
            throw new BadValueException(original + " is finer than the column's microseconds;"
                    + " round it with truncatedTo(ChronoUnit.MICROS), or set nanoseconds()");
        }
        out.addLong(Math.addExact(
                Math.multiplyExact(instant.getEpochSecond(), 1_000_000_000 / unit), instant.getNano() / unit));
    }

    private void writeDecimal(BigDecimal value, int precision, int scale) {
        BigDecimal shortest = value.stripTrailingZeros();
        if (value.signum() != 0
                && (shortest.scale() > scale || (long) shortest.precision() - shortest.scale() > precision - scale)) {
            throw new BadValueException(value + " does not fit a decimal of " + precision + " digits with " + scale
                    + " after the point; round it, or for a BigDecimal set decimals(precision, scale)");
        }
        BigInteger unscaled = shortest.setScale(scale).unscaledValue();
        if (precision <= Schemas.LONG_PRECISION) {
            out.addLong(unscaled.longValue());
            return;
        }
        byte[] digits = unscaled.toByteArray();
        byte[] wide = new byte[Schemas.WIDE_BYTES];
        Arrays.fill(wide, (byte) (unscaled.signum() < 0 ? -1 : 0));
        System.arraycopy(digits, 0, wide, wide.length - digits.length, digits.length);
        out.addBinary(Binary.fromConstantByteArray(wide));
    }
}
