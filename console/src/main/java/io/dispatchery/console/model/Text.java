package io.dispatchery.console.model;

import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/** The limits on the text that the model keeps. */
final class Text {
    private static final int NAME_CHARS = 300;
    private static final int END_CHARS = 4_000;

    private Text() {}

    static String name(String text) {
        return clip(text, NAME_CHARS);
    }

    static boolean isName(String text) {
        return text.length() <= NAME_CHARS;
    }

    static String reason(String text) {
        return clip(text, 2_000);
    }

    static String stackTrace(String text) {
        return clip(text, 64_000);
    }

    /** The end of what was printed. */
    static String end(String text) {
        return text.length() <= END_CHARS ? text : "…" + text.substring(text.length() - END_CHARS);
    }

    /** Whether the text has the part, in upper or lower case. */
    static boolean mentions(String text, String part) {
        return part.isEmpty() || text.toLowerCase(Locale.ROOT).contains(part.toLowerCase(Locale.ROOT));
    }

    static Map<String, String> pairs(Map<String, ?> pairs, int most) {
        Map<String, String> kept = new LinkedHashMap<>();
        pairs.entrySet().stream()
                .limit(most)
                .forEach(pair ->
                        kept.put(name(pair.getKey()), reason(pair.getValue().toString())));
        return kept;
    }

    /** The most heap that the text takes. */
    static long bytes(String text) {
        return 2L * text.length();
    }

    /** Leaves out the middle, since a reason ends with the record or the log's last line, and a trace with its cause. */
    private static String clip(String text, int length) {
        return text.length() <= length
                ? text
                : text.substring(0, length / 2) + "…" + text.substring(text.length() - length / 2);
    }
}
