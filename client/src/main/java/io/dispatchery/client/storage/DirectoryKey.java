package io.dispatchery.client.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.client.function.SerializableFunction;
import java.io.Serializable;
import java.util.HexFormat;

/** Names the directory {@code column=KEY} of a record. Every key stays one name, and no two keys share a name. */
public record DirectoryKey<T>(String column, SerializableFunction<? super T, ?> function) implements Serializable {
    /** What Hive, Spark and DuckDB read as null. */
    private static final String NULL = "__HIVE_DEFAULT_PARTITION__";

    private static final int LONGEST_NAME = 255;

    public DirectoryKey {
        if (!column.matches("[A-Za-z0-9][A-Za-z0-9_-]*")) {
            throw new IllegalArgumentException(
                    "\"" + column + "\" cannot name directories; use letters, digits, _ and -,"
                            + " and start with a letter or a digit");
        }
    }

    String directoryOf(T record) throws Exception {
        Object key = function.apply(record);
        String name = column + "=" + (key == null ? NULL : escape(textOf(key)));
        if (name.length() > LONGEST_NAME) {
            throw new PermanentFailureException("the directory " + name.substring(0, 60) + "... would have a name of "
                    + name.length() + " characters, and " + LONGEST_NAME + " is the most; use a shorter key");
        }
        return name;
    }

    /** Text that holds an object's address would differ for equal keys. */
    private String textOf(Object key) {
        String text = key.toString();
        if (!(key instanceof CharSequence)
                && text.indexOf('@') >= 0
                && (text.equals(key.getClass().getName() + "@" + Integer.toHexString(key.hashCode()))
                        || text.matches("(?s).*\\[([ZBCSIJFD]|L[\\w.$]+;)@\\p{XDigit}+\\b.*"))) {
            throw new PermanentFailureException("the key of the directories " + column + "= is a "
                    + key.getClass().getTypeName() + ", whose text, " + text
                    + ", does not show its value; return a String, or a class with a toString of its own");
        }
        return text;
    }

    private static String escape(String key) {
        // Readers would take these keys for null and for bookkeeping.
        boolean reserved = key.equals(NULL) || key.endsWith(Bookkeeping.COPYING);
        boolean plain = !reserved;
        for (int i = 0; plain && i < key.length(); i++) {
            plain = isPlain(key.charAt(i));
        }
        if (plain) {
            return key;
        } else if (!UTF_8.newEncoder().canEncode(key)) {
            throw new PermanentFailureException(
                    "a directory's key holds half of a surrogate pair, which UTF-8 cannot encode");
        }
        StringBuilder escaped = new StringBuilder();
        for (byte next : key.getBytes(UTF_8)) {
            if (isPlain(next) && !(reserved && next == '_')) {
                escaped.append((char) next);
            } else {
                escaped.append('%').append(HexFormat.of().withUpperCase().toHexDigits(next));
            }
        }
        return escaped.toString();
    }

    private static boolean isPlain(int c) {
        return (c >= 'a' && c <= 'z')
                || (c >= 'A' && c <= 'Z')
                || (c >= '0' && c <= '9')
                || c == '-'
                || c == '_'
                || c == '.';
    }
}
