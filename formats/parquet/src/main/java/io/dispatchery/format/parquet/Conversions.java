package io.dispatchery.format.parquet;

import static io.dispatchery.format.parquet.RawValues.length;
import static io.dispatchery.format.parquet.RawValues.offset;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.dispatchery.format.record.BadValueException;
import io.dispatchery.format.record.Scalar;
import io.dispatchery.format.record.Scalar.Kind;
import io.dispatchery.format.text.TextOptions;
import io.dispatchery.format.text.TextValues;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.UUID;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.Float16LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.UUIDLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** Says which column types a field may be read from, and how. A conversion that would change the value fails. */
final class Conversions {
    private static final long NANOS_IN_SECOND = 1_000_000_000;
    private static final long JULIAN_DAY_OF_1970 = 2_440_588;
    private static final long SECONDS_IN_DAY = Duration.ofDays(1).toSeconds();

    /** The conversion of a column whose type says that all its values are null. */
    static final Conversion OF_NULLS = (raw, bytes) -> {
        throw new BadValueException("it has a value, though its type says that it has none");
    };

    private Conversions() {}

    static Conversion of(PrimitiveType column, Scalar field, Calendars calendars) {
        LogicalTypeAnnotation logical = column.getLogicalTypeAnnotation();
        Kind kind = field.kind();
        if (logical instanceof DecimalLogicalTypeAnnotation decimal) {
            require(kind.isNumber(), "decimal numbers", field, "BigDecimal");
            return decimal(column.getPrimitiveTypeName(), decimal.getScale(), field);
        } else if (logical instanceof DateLogicalTypeAnnotation) {
            require(kind == Kind.DATE, "dates", field, "LocalDate");
            return (raw, bytes) -> calendars.date(finite(raw, Integer.MAX_VALUE));
        } else if (logical instanceof TimeLogicalTypeAnnotation time) {
            require(kind == Kind.TIME, "times of day", field, "LocalTime");
            long nanos = nanosIn(time.getUnit());
            return (raw, bytes) -> {
                long ofDay = Math.multiplyExact(raw, nanos);
                if (ofDay == SECONDS_IN_DAY * NANOS_IN_SECOND) {
                    throw new BadValueException(
                            "it is 24:00:00, which LocalTime cannot hold; write it as another time, or as text");
                }
                return LocalTime.ofNanoOfDay(ofDay);
            };
        } else if (logical instanceof TimestampLogicalTypeAnnotation timestamp) {
            return timestamp(timestamp, field, calendars);
        } else if (logical instanceof UUIDLogicalTypeAnnotation && kind != Kind.BYTES) {
            require(kind == Kind.UUID || kind == Kind.STRING, "UUIDs", field, "UUID");
            return (raw, bytes) -> {
                ByteBuffer halves = ByteBuffer.wrap(bytes, offset(raw), length(raw));
                UUID id = new UUID(halves.getLong(), halves.getLong());
                return kind == Kind.UUID ? id : id.toString();
            };
        }
        return switch (column.getPrimitiveTypeName()) {
            case BOOLEAN -> {
                require(kind == Kind.BOOLEAN, "booleans", field, "boolean");
                yield new Conversion.Boxing((raw, bytes) -> raw != 0);
            }
            case INT32, INT64 -> whole(column, field);
            case FLOAT, DOUBLE -> floating(column.getPrimitiveTypeName() == PrimitiveTypeName.FLOAT, field);
            case INT96 -> legacyTimestamp(field, calendars);
            case BINARY, FIXED_LEN_BYTE_ARRAY -> binary(column, field);
        };
    }

    private static void require(boolean fits, String holds, Scalar field, String fitting) {
        if (!fits) {
            throw new BadValueException(
                    "it holds " + holds + ", which " + field + " does not; declare the field as " + fitting);
        }
    }

    private static Conversion whole(PrimitiveType column, Scalar field) {
        require(field.kind().isNumber(), "whole numbers", field, "long");
        if (!(column.getLogicalTypeAnnotation() instanceof IntLogicalTypeAnnotation type) || type.isSigned()) {
            Conversion checked = (raw, bytes) -> field.fromLong(raw);
            boolean alwaysFits = field.kind() == Kind.LONG
                    || (field.kind() == Kind.INT && column.getPrimitiveTypeName() == PrimitiveTypeName.INT32);
            return alwaysFits ? new Conversion.Boxing(checked) : checked;
        } else if (column.getPrimitiveTypeName() == PrimitiveTypeName.INT32) {
            return (raw, bytes) -> field.fromLong(Integer.toUnsignedLong((int) raw));
        }
        return (raw, bytes) ->
                raw >= 0 ? field.fromLong(raw) : field.fromDecimal(new BigDecimal(Long.toUnsignedString(raw)));
    }

    private static Conversion decimal(PrimitiveTypeName stored, int scale, Scalar field) {
        if (stored == PrimitiveTypeName.INT32 || stored == PrimitiveTypeName.INT64) {
            return (raw, bytes) -> field.fromDecimal(BigDecimal.valueOf(raw, scale));
        }
        return (raw, bytes) ->
                field.fromDecimal(new BigDecimal(new BigInteger(bytes, offset(raw), length(raw)), scale));
    }

    private static Conversion floating(boolean single, Scalar field) {
        require(field.kind().isNumber(), "floating-point numbers", field, "double");
        if (field.kind() == Kind.DOUBLE && !single) {
            return new Conversion.Boxing((raw, bytes) -> Double.longBitsToDouble(raw));
        } else if (field.kind() == Kind.FLOAT && single) {
            return new Conversion.Boxing((raw, bytes) -> Float.intBitsToFloat((int) raw));
        }
        return (raw, bytes) -> {
            double value = single ? Float.intBitsToFloat((int) raw) : Double.longBitsToDouble(raw);
            if (field.kind() == Kind.DOUBLE) {
                return value;
            } else if (field.kind() == Kind.FLOAT && Double.compare((float) value, value) == 0) {
                return (float) value;
            } else if (field.kind() == Kind.FLOAT || !Double.isFinite(value)) {
                throw new BadValueException(field + " cannot hold " + value + "; declare the field as double");
            } else if (field.kind().isWhole() && (single ? Math.ulp((float) value) : Math.ulp(value)) > 1) {
                throw new BadValueException(value + " is a floating-point number that may have lost its last digits;"
                        + " write the column as whole numbers, or declare the field as double");
            }
            return field.fromDecimal(
                    field.kind().isWhole()
                            ? new BigDecimal(value)
                            : new BigDecimal(single ? Float.toString((float) value) : Double.toString(value)));
        };
    }

    /** DuckDB stores an infinite date or timestamp as the largest number, or as its negative. */
    private static long finite(long raw, long largest) {
        if (raw == largest || raw == -largest) {
            throw new BadValueException("it stands for " + (raw < 0 ? "-" : "")
                    + "infinity, which java.time cannot hold; write it as null, or as a real date");
        }
        return raw;
    }

    private static long nanosIn(TimeUnit unit) {
        return switch (unit) {
            case MILLIS -> 1_000_000;
            case MICROS -> 1_000;
            case NANOS -> 1;
        };
    }

    private static boolean isAbsolute(Kind kind) {
        return kind == Kind.INSTANT || kind == Kind.OFFSET_DATE_TIME || kind == Kind.ZONED_DATE_TIME;
    }

    private static Conversion timestamp(TimestampLogicalTypeAnnotation type, Scalar field, Calendars calendars) {
        Kind kind = field.kind();
        if (type.isAdjustedToUTC()) {
            require(isAbsolute(kind), "timestamps in UTC", field, "Instant");
        } else {
            require(kind == Kind.DATE_TIME, "timestamps without a time zone", field, "LocalDateTime");
        }
        long nanos = nanosIn(type.getUnit());
        long inSecond = NANOS_IN_SECOND / nanos;
        return (raw, bytes) -> {
            long seconds = Math.floorDiv(finite(raw, Long.MAX_VALUE), inSecond);
            Instant instant = Instant.ofEpochSecond(seconds, (raw - seconds * inSecond) * nanos);
            return as(kind, kind == Kind.DATE_TIME ? instant : calendars.checked(instant, false));
        };
    }

    /** Hive's and Spark's timestamp is the nanoseconds of a day and then its Julian number. It names no time zone. */
    private static Conversion legacyTimestamp(Scalar field, Calendars calendars) {
        Kind kind = field.kind();
        require(isAbsolute(kind) || kind == Kind.DATE_TIME, "timestamps", field, "Instant");
        return (raw, bytes) -> {
            long day = RawValues.intAt(bytes, offset(raw) + Long.BYTES) - JULIAN_DAY_OF_1970;
            Instant instant = Instant.ofEpochSecond(day * SECONDS_IN_DAY, RawValues.longAt(bytes, offset(raw)));
            return as(kind, calendars.checked(instant, true));
        };
    }

    private static Object as(Kind kind, Instant instant) {
        return switch (kind) {
            case INSTANT -> instant;
            case DATE_TIME -> LocalDateTime.ofEpochSecond(instant.getEpochSecond(), instant.getNano(), ZoneOffset.UTC);
            case OFFSET_DATE_TIME -> instant.atOffset(ZoneOffset.UTC);
            default -> instant.atZone(ZoneOffset.UTC);
        };
    }

    private static Conversion binary(PrimitiveType column, Scalar field) {
        if (field.kind() == Kind.BYTES) {
            return (raw, bytes) -> Arrays.copyOfRange(bytes, offset(raw), offset(raw) + length(raw));
        }
        LogicalTypeAnnotation logical = column.getLogicalTypeAnnotation();
        require(
                column.getPrimitiveTypeName() == PrimitiveTypeName.BINARY || logical == null,
                logical instanceof Float16LogicalTypeAnnotation ? "16-bit floating-point numbers" : logical + " values",
                field,
                "byte[]");
        if (field.kind() == Kind.STRING) {
            return Conversions::string;
        }
        require(Schemas.isStoredAsText(field.kind()) || field.kind() == Kind.UUID, "text", field, "String");
        TextValues values = new TextValues(TextOptions.DEFAULTS, false);
        return (raw, bytes) -> values.parse(field, string(raw, bytes));
    }

    private static String string(long raw, byte[] bytes) {
        String text = new String(bytes, offset(raw), length(raw), UTF_8);
        if (text.indexOf('\uFFFD') >= 0) {
            try {
                UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes, offset(raw), length(raw)));
            } catch (CharacterCodingException e) {
                throw new BadValueException("its bytes are not UTF-8 text; declare the field as byte[]");
            }
        }
        return text;
    }
}
