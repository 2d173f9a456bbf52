package io.dispatchery.api.settings;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** How users write the values of settings. */
final class SettingSyntax {
    private static final Map<String, Long> BYTES =
            Map.of("", 1L, "b", 1L, "k", 1L << 10, "m", 1L << 20, "g", 1L << 30, "t", 1L << 40);
    private static final Map<String, Long> MILLIS = Map.of("ms", 1L, "s", 1_000L, "m", 60_000L, "h", 3_600_000L);
    private static final Duration LONGEST = Duration.ofDays(3650);

    private SettingSyntax() {}

    static List<String> list(String text) {
        List<String> items = new ArrayList<>();
        for (String item : text.split(",", -1)) {
            if (!item.isBlank()) {
                items.add(item.strip());
            }
        }
        return List.copyOf(items);
    }

    static Map<String, String> pairs(String text) {
        Map<String, String> pairs = new LinkedHashMap<>();
        String name = null;
        for (String item : list(text)) {
            int equals = item.indexOf('=');
            if (equals > 0) {
                name = item.substring(0, equals).strip();
                pairs.put(name, item.substring(equals + 1).strip());
            } else if (name != null) {
                pairs.put(name, pairs.get(name) + "," + item);
            } else {
                throw new IllegalArgumentException("expected name=value pairs, separated by commas");
            }
        }
        return Collections.unmodifiableMap(pairs);
    }

    static List<String> words(String text) {
        List<String> words = new ArrayList<>();
        StringBuilder word = new StringBuilder();
        boolean inWord = false;
        char quote = 0;
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (quote == 0 && Character.isWhitespace(c)) {
                if (inWord) {
                    words.add(word.toString());
                    word.setLength(0);
                }
                inWord = false;
                continue;
            }
            inWord = true;
            if (c == '\\' && i + 1 < text.length() && escapes(quote, text.charAt(i + 1))) {
                word.append(text.charAt(++i));
            } else if (c == quote) {
                quote = 0;
            } else if (quote == 0 && (c == '\'' || c == '"')) {
                quote = c;
            } else {
                word.append(c);
            }
        }
        if (quote != 0) {
            throw new IllegalArgumentException("expected a closing " + quote);
        }
        if (inWord) {
            words.add(word.toString());
        }
        return List.copyOf(words);
    }

    private static boolean escapes(char quote, char next) {
        return quote == 0 || (quote == '"' && "\"\\$`".indexOf(next) >= 0);
    }

    static boolean flag(String text) {
        if (!text.equalsIgnoreCase("true") && !text.equalsIgnoreCase("false")) {
            throw new IllegalArgumentException("expected true or false");
        }
        return Boolean.parseBoolean(text);
    }

    static int integer(String text, int min, int max) {
        try {
            int value = Integer.parseInt(text);
            if (value >= min && value <= max) {
                return value;
            }
        } catch (NumberFormatException e) {
            throw notBetween(min, max);
        }
        throw notBetween(min, max);
    }

    private static IllegalArgumentException notBetween(int min, int max) {
        return new IllegalArgumentException("expected a whole number from " + min + " to " + max);
    }

    /** A host may hold a launch's placeholders, which are filled in later. An IPv6 address loses its brackets. */
    static String reachableHost(String text) {
        String host = text.replaceFirst("^\\[(.*:.*)]$", "$1");
        boolean wellFormed = host.matches("([\\w.-]|\\{\\{\\w+}})*|(\\p{XDigit}*:){2,7}[\\p{XDigit}.]*");
        if (!wellFormed || host.matches("[0.:]+")) {
            throw new IllegalArgumentException(
                    "expected a name or an IP address that others can connect to, with no scheme or port");
        }
        return host;
    }

    static long size(String text) {
        String amount = text.toLowerCase(Locale.ROOT);
        if (amount.endsWith("ib")) {
            amount = amount.substring(0, amount.length() - 2);
        } else if (amount.length() > 2 && amount.endsWith("b")) {
            amount = amount.substring(0, amount.length() - 1);
        }
        return amount(amount, BYTES, "expected a size such as 64k, 512m or 2g");
    }

    static Duration duration(String text) {
        String expected = "expected a duration such as 50ms, 20s, 5m or 1h, above zero and under ten years";
        Duration duration = Duration.ofMillis(amount(text.toLowerCase(Locale.ROOT), MILLIS, expected));
        if (duration.isZero() || duration.compareTo(LONGEST) > 0) {
            throw new IllegalArgumentException(expected);
        }
        return duration;
    }

    private static long amount(String text, Map<String, Long> units, String expected) {
        int digits = 0;
        while (digits < text.length() && Character.isDigit(text.charAt(digits))) {
            digits++;
        }
        Long unit = units.get(text.substring(digits).strip());
        if (unit == null) {
            throw new IllegalArgumentException(expected);
        }
        try {
            return Math.multiplyExact(Long.parseLong(text.substring(0, digits)), unit);
        } catch (NumberFormatException | ArithmeticException e) {
            throw new IllegalArgumentException(expected, e);
        }
    }

    static <E extends Enum<E>> E choice(String text, List<E> constants) {
        for (E constant : constants) {
            if (nameOf(constant).equalsIgnoreCase(text)) {
                return constant;
            }
        }
        throw new IllegalArgumentException("expected one of "
                + constants.stream().map(SettingSyntax::nameOf).collect(Collectors.joining(", ")));
    }

    static String nameOf(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
