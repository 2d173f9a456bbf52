package io.dispatchery.format.record;

import java.lang.invoke.MethodType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** A type whose value fits one cell. Values of a primitive type are passed boxed. */
public record Scalar(Kind kind, Class<?> type) implements ValueType {
    /** The most digits that a number may have. Arithmetic on more of them takes unbounded time. */
    public static final int MAX_DIGITS = 1000;

    public enum Kind {
        BOOLEAN(Boolean.class),
        BYTE(Byte.class),
        SHORT(Short.class),
        INT(Integer.class),
        LONG(Long.class),
        FLOAT(Float.class),
        DOUBLE(Double.class),
        BIG_INTEGER(BigInteger.class),
        BIG_DECIMAL(BigDecimal.class),
        CHAR(Character.class),
        STRING(String.class),
        BYTES(byte[].class),
        ENUM(Enum.class),
        UUID(java.util.UUID.class),
        DATE(LocalDate.class),
        TIME(LocalTime.class),
        DATE_TIME(LocalDateTime.class),
        INSTANT(Instant.class),
        OFFSET_DATE_TIME(OffsetDateTime.class),
        ZONED_DATE_TIME(ZonedDateTime.class),
        DURATION(Duration.class);

        private final Class<?> boxed;

        Kind(Class<?> boxed) {
            this.boxed = boxed;
        }

        public boolean isWhole() {
            return this == BYTE || this == SHORT || this == INT || this == LONG || this == BIG_INTEGER;
        }

        public boolean isNumber() {
            return isWhole() || this == FLOAT || this == DOUBLE || this == BIG_DECIMAL;
        }
    }

    /** The scalar for this class, or null if the class is none. */
    public static @Nullable Scalar of(Class<?> type) {
        Class<?> boxed =
                type.isEnum() ? Enum.class : MethodType.methodType(type).wrap().returnType();
        for (Kind kind : Kind.values()) {
            if (kind.boxed == boxed && type != Enum.class) {
                return new Scalar(kind, type);
            }
        }
        return null;
    }

    /** The text that reads back as this value. */
    public String format(Object value) {
        return switch (kind) {
            case BYTES -> Base64.getEncoder().encodeToString((byte[]) value);
            case ENUM -> ((Enum<?>) value).name();
            // Other programs want the seconds, which these types leave out when they are zero.
            case DATE_TIME -> DateTimeFormatter.ISO_LOCAL_DATE_TIME.format((LocalDateTime) value);
            case OFFSET_DATE_TIME -> DateTimeFormatter.ISO_OFFSET_DATE_TIME.format((OffsetDateTime) value);
            case TIME -> DateTimeFormatter.ISO_LOCAL_TIME.format((LocalTime) value);
            case BIG_INTEGER, BIG_DECIMAL -> {
                String digits = value.toString();
                if (digits.length() > MAX_DIGITS) {
                    throw new BadValueException(
                            "the number has more than " + MAX_DIGITS + " characters, which is the limit; round it");
                }
                yield digits;
            }
            default -> value.toString();
        };
    }

    /** As {@link #format}, but it refuses text with half of a surrogate pair, which UTF-8 cannot hold. */
    public String formatAsUnicode(Object value) {
        String text = format(value);
        for (int i = 0; i < text.length(); i++) {
            if (Character.isSurrogate(text.charAt(i)) && Character.isBmpCodePoint(text.codePointAt(i++))) {
                throw new BadValueException("the text has half of a surrogate pair, which UTF-8 cannot hold;"
                        + " cut strings at whole code points");
            }
        }
        return text;
    }

    /** A whole number as a value of this numeric type, which rounds it only if it is {@code float} or {@code double}. */
    public Object fromLong(long value) {
        return switch (kind) {
            case LONG -> Long.valueOf(value);
            case INT -> Integer.valueOf((int) fitting(value, Integer.MAX_VALUE));
            case SHORT -> Short.valueOf((short) fitting(value, Short.MAX_VALUE));
            case BYTE -> Byte.valueOf((byte) fitting(value, Byte.MAX_VALUE));
            case DOUBLE -> Double.valueOf((double) value);
            default -> fromDecimal(BigDecimal.valueOf(value));
        };
    }

    /** A number as a value of this numeric type. Only {@code float} and {@code double} round it. */
    public Object fromDecimal(BigDecimal value) {
        if (kind == Kind.BIG_DECIMAL) {
            return value;
        } else if (kind == Kind.DOUBLE || kind == Kind.FLOAT) {
            Number rounded =
                    kind == Kind.DOUBLE ? (Number) value.doubleValue() : (Number) Float.valueOf(value.toString());
            if (Double.isInfinite(rounded.doubleValue()) || (rounded.doubleValue() == 0 && value.signum() != 0)) {
                throw outOfRange(value);
            }
            return rounded;
        }
        BigDecimal whole = value.stripTrailingZeros();
        if (whole.scale() > 0) {
            throw new BadValueException(value + " is not a whole number; declare the field as double or BigDecimal");
        } else if ((long) whole.precision() - whole.scale() > MAX_DIGITS) {
            throw outOfRange(value);
        }
        BigInteger integer = whole.toBigInteger();
        if (kind == Kind.BIG_INTEGER) {
            return integer;
        } else if (integer.bitLength() >= Long.SIZE) {
            throw outOfRange(value);
        }
        return fromLong(integer.longValue());
    }

    private long fitting(long value, long highest) {
        if (value > highest || value < -highest - 1) {
            throw outOfRange(value);
        }
        return value;
    }

    private BadValueException outOfRange(Object value) {
        return new BadValueException(value + " is out of the range of " + this + "; declare the field as "
                + (kind.isWhole() && value instanceof Long ? "long" : "BigDecimal"));
    }

    @Override
    public String toString() {
        return type.getSimpleName();
    }
}
