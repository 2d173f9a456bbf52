package io.dispatchery.format.text;

import static io.dispatchery.format.record.BadValueException.quote;

import io.dispatchery.format.record.BadValueException;
import io.dispatchery.format.record.Scalar;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalTime;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;

/** Reads any scalar from text. It throws {@link BadValueException} where it would have to guess. */
public final class TextValues {
    private static final ClassValue<Map<String, Object>> CONSTANTS = new ClassValue<>() {
        @Override
        protected Map<String, Object> computeValue(Class<?> type) {
            Map<String, Object> constants = new HashMap<>();
            for (Object constant : type.getEnumConstants()) {
                constants.put(((Enum<?>) constant).name(), constant);
            }
            return constants;
        }
    };

    private final Numbers numbers;
    private final Times times;

    /** @param pointInDoubt whether the text may come from a place where 1.234 is more than a thousand */
    public TextValues(TextOptions options, boolean pointInDoubt) {
        numbers = new Numbers(options.decimalMark(), pointInDoubt);
        times = new Times(options);
    }

    /** Whether this is a number whose point can only be a decimal point. */
    public static boolean showsDecimalPoint(String text) {
        return Numbers.showsDecimalPoint(text);
    }

    /** The same number, in a form whose point nobody takes for one that sets thousands apart. */
    public static String withClearPoint(Scalar type, String number) {
        // A further zero would change a BigDecimal's scale.
        return Numbers.couldHaveThousands(number)
                ? number + (type.kind() == Scalar.Kind.BIG_DECIMAL ? "E0" : "0")
                : number;
    }

    public Object parse(Scalar type, String text) {
        return parse(type, text.toCharArray(), 0, text.length());
    }

    public Object parse(Scalar type, char[] text, int from, int to) {
        return switch (type.kind()) {
            case STRING -> new String(text, from, to - from);
            case BYTE, SHORT, INT, LONG, BIG_INTEGER, FLOAT, DOUBLE, BIG_DECIMAL -> numbers.parse(type, text, from, to);
            case DATE -> times.date(text, from, to);
            case DATE_TIME, INSTANT, OFFSET_DATE_TIME, ZONED_DATE_TIME -> times.timestamp(type, text, from, to);
            case BOOLEAN -> bool(text, from, to);
            case ENUM -> constant(type, new String(text, from, to - from));
            case CHAR, BYTES, UUID, TIME, DURATION -> other(type, new String(text, from, to - from));
        };
    }

    private static Boolean bool(char[] text, int from, int to) {
        if (spells("true", text, from, to)) {
            return true;
        } else if (spells("false", text, from, to)) {
            return false;
        }
        String word = new String(text, from, to - from);
        return switch (word.toLowerCase(Locale.ROOT)) {
            case "true", "t", "yes", "y", "1" -> true;
            case "false", "f", "no", "n", "0" -> false;
            default ->
                throw new BadValueException(
                        quote(word) + " is not true or false; mend it, or declare the field as String");
        };
    }

    private static boolean spells(String word, char[] text, int from, int to) {
        boolean same = to - from == word.length();
        for (int i = 0; same && i < word.length(); i++) {
            same = text[from + i] == word.charAt(i);
        }
        return same;
    }

    private static Object constant(Scalar type, String name) {
        Map<String, Object> constants = CONSTANTS.get(type.type());
        Object exact = constants.get(name);
        if (exact != null) {
            return exact;
        }
        List<Object> alike = constants.entrySet().stream()
                .filter(entry -> entry.getKey().equalsIgnoreCase(name))
                .map(Map.Entry::getValue)
                .toList();
        if (alike.size() != 1) {
            throw new BadValueException(quote(name) + " is none of " + type + "'s constants "
                    + Arrays.toString(type.type().getEnumConstants()) + "; add it, or declare the field as String");
        }
        return alike.get(0);
    }

    private static Object other(Scalar type, String text) {
        Object value;
        try {
            value = switch (type.kind()) {
                case CHAR -> text.length() == 1 ? text.charAt(0) : null;
                case BYTES -> Base64.getDecoder().decode(text);
                case UUID -> text.length() == 36 ? UUID.fromString(text) : null;
                case TIME -> LocalTime.parse(text.indexOf(':') == 1 ? "0" + text : text);
                default -> Duration.parse(text);
            };
        } catch (IllegalArgumentException | DateTimeException e) {
            value = null;
        }
        if (value == null) {
            String expected = switch (type.kind()) {
                case CHAR -> "one character";
                case BYTES -> "Base64";
                case UUID -> "a UUID";
                case TIME -> "a time like 23:59:59";
                default -> "a duration like PT1H30M";
            };
            throw new BadValueException(
                    quote(text) + " is not " + expected + "; mend it, or declare the field as String");
        }
        return value;
    }
}
