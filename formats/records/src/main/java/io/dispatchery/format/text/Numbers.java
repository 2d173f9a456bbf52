package io.dispatchery.format.text;

import static io.dispatchery.format.record.BadValueException.quote;

import io.dispatchery.format.record.BadValueException;
import io.dispatchery.format.record.Scalar;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads numbers. Thousands may be set apart only once the user has named the decimal mark. */
final class Numbers {
    private static final Pattern WITH_POINT = grammar("\\.", ",");
    private static final Pattern WITH_COMMA = grammar(",", "\\.");
    private static final Pattern PLAIN = Pattern.compile("[+-]?(\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d{1,9})?");
    private static final Pattern POINT_OR_THOUSANDS = Pattern.compile("[+-]?[1-9]\\d{0,2}\\.\\d{3}");
    private static final Pattern NOT_OF_A_NUMBER = Pattern.compile("[^-+\\deE.]");

    private static final int LONG_DIGITS = 18;

    /** A number of this many digits is within the range of a float, wherever its decimal mark is. */
    private static final int FLOAT_DIGITS = 38;

    /** A double holds these whole numbers and these powers of ten exactly, so their quotient is rounded only once. */
    private static final long EXACT_IN_DOUBLE = 1L << 53;

    private static final double[] POWERS_OF_TEN = {
        1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18
    };

    /** Spreadsheets save a number of this many digits with an exponent, and drop its last digits. */
    private static final int SHORTENED_FROM_DIGITS = 12;

    private final boolean markIsKnown;
    private final char mark;
    private final boolean pointInDoubt;

    Numbers(@Nullable Character mark, boolean pointInDoubt) {
        this.markIsKnown = mark != null;
        this.mark = mark == null ? '.' : mark;
        this.pointInDoubt = pointInDoubt;
    }

    private static Pattern grammar(String mark, String thousands) {
        return Pattern.compile("[+-]?((\\d+|[1-9]\\d{0,2}([ '’" + thousands + "])\\d{3}(\\3\\d{3})*+)(" + mark
                + "\\d*)?|" + mark + "\\d+)([eE][+-]?\\d{1,9})?");
    }

    static boolean couldHaveThousands(String text) {
        return text.length() > 4
                && text.charAt(text.length() - 4) == '.'
                && POINT_OR_THOUSANDS.matcher(text).matches();
    }

    static boolean showsDecimalPoint(String text) {
        return text.contains(".")
                && text.length() <= Scalar.MAX_DIGITS
                && PLAIN.matcher(text).matches()
                && !POINT_OR_THOUSANDS.matcher(text).matches();
    }

    /** Reads the usual form, a few digits with at most a sign and a decimal mark, without a pattern. */
    Object parse(Scalar type, char[] text, int from, int to) {
        boolean negative = from < to && text[from] == '-';
        int first = negative ? from + 1 : from;
        int markAt = -1;
        long digits = 0;
        int at = first;
        for (; at < to; at++) {
            int digit = text[at] - '0';
            if (digit >= 0 && digit <= 9) {
                digits = digits * 10 + digit;
            } else if (text[at] == mark && markAt < 0) {
                markAt = at;
            } else {
                break;
            }
        }
        int count = to - first - (markAt < 0 ? 0 : 1);
        int scale = markAt < 0 ? 0 : to - markAt - 1;
        if (at == to && count > 0 && count <= FLOAT_DIGITS && !(pointInDoubt && scale == 3)) {
            Scalar.Kind kind = type.kind();
            boolean exact = count <= LONG_DIGITS;
            if (kind == Scalar.Kind.DOUBLE && exact && digits <= EXACT_IN_DOUBLE) {
                double value = (double) digits / POWERS_OF_TEN[scale];
                return negative ? -value : value;
            } else if (kind == Scalar.Kind.DOUBLE) {
                return Double.valueOf(new String(text, from, to - from).replace(',', '.'));
            } else if (kind == Scalar.Kind.FLOAT) {
                return Float.valueOf(new String(text, from, to - from).replace(',', '.'));
            } else if (kind == Scalar.Kind.BIG_DECIMAL && exact) {
                return BigDecimal.valueOf(negative ? -digits : digits, scale);
            } else if (markAt < 0 && exact) {
                return type.fromLong(negative ? -digits : digits);
            }
        }
        return parseAnyForm(type, new String(text, from, to - from));
    }

    private Object parseAnyForm(Scalar type, String original) {
        if (original.length() > Scalar.MAX_DIGITS) {
            throw new BadValueException(quote(original) + " is longer than the " + Scalar.MAX_DIGITS
                    + " characters that a number may have; declare the field as String");
        }
        String text = original;
        boolean floating = type.kind() == Scalar.Kind.DOUBLE || type.kind() == Scalar.Kind.FLOAT;
        if (mark != '.' || !PLAIN.matcher(text).matches()) {
            Double special = floating ? special(text) : null;
            if (special != null) {
                return type.kind() == Scalar.Kind.DOUBLE ? (Object) special : (Object) special.floatValue();
            }
            text = plain(original);
        }
        if (!markIsKnown
                && (pointInDoubt || type.kind().isWhole())
                && POINT_OR_THOUSANDS.matcher(text).matches()) {
            throw twoWays(original);
        }
        BigDecimal number = new BigDecimal(text);
        if (floating && number.signum() == 0 && text.startsWith("-")) {
            return type.kind() == Scalar.Kind.DOUBLE ? (Object) (-0.0) : (Object) (-0.0f);
        }
        Object value = type.fromDecimal(number);
        if (type.kind().isWhole()
                && number.scale() < 0
                && number.precision() - number.scale() >= SHORTENED_FROM_DIGITS) {
            throw new BadValueException(quote(original) + " lacks its last digits, as when a spreadsheet has saved a"
                    + " long number; export the column as text, or declare the field as double");
        }
        return value;
    }

    private static @Nullable Double special(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "nan" -> Double.NaN;
            case "inf", "+inf", "infinity", "+infinity" -> Double.POSITIVE_INFINITY;
            case "-inf", "-infinity" -> Double.NEGATIVE_INFINITY;
            default -> null;
        };
    }

    /** The number as Java writes one. It may have a typographic minus sign and no-break spaces. */
    private String plain(String original) {
        String text = original.replace('−', '-').replace('\u00a0', ' ').replace('\u202f', ' ');
        if (!markIsKnown && PLAIN.matcher(text).matches()) {
            return text;
        }
        boolean withPoint = WITH_POINT.matcher(text).matches();
        boolean withComma = WITH_COMMA.matcher(text).matches();
        if (markIsKnown && (mark == '.' ? withPoint : withComma)) {
            return NOT_OF_A_NUMBER
                    .matcher(mark == '.' ? text : text.replace(".", "").replace(',', '.'))
                    .replaceAll("");
        } else if (withPoint && withComma && text.contains(",")) {
            throw twoWays(original);
        } else if (withPoint || withComma) {
            throw new BadValueException(quote(original) + " is "
                    + (markIsKnown ? "not a number with the decimal mark '" + mark + "'" : "not a plain number")
                    + "; if all numbers are written so, set decimalMark('" + (withPoint ? '.' : ',') + "')");
        }
        throw new BadValueException(quote(original) + " is not a number; mend it, or declare the field as String");
    }

    private static BadValueException twoWays(String text) {
        return new BadValueException(quote(text) + " could have decimals or thousands;"
                + " say which mark the decimals follow with decimalMark('.') or decimalMark(',')");
    }
}
