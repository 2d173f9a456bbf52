package io.dispatchery.format.record;

import io.dispatchery.api.task.PermanentFailureException;
import java.lang.invoke.MethodType;
import org.jspecify.annotations.Nullable;

/** A value that does not fit. It gathers the path to the value on its way out, and the format adds the file. */
public final class BadValueException extends RuntimeException {
    private static final int LONGEST_QUOTE = 80;

    private String path = "";

    public BadValueException(String problem) {
        this(problem, null);
    }

    public BadValueException(String problem, @Nullable Throwable cause) {
        super(problem, cause, false, false);
    }

    public static BadValueException noValue(Class<?> primitive) {
        String boxed = MethodType.methodType(primitive).wrap().returnType().getSimpleName();
        return new BadValueException("there is no value, and " + primitive + " cannot be null; declare it as " + boxed
                + " or Optional<" + boxed + "> to allow that");
    }

    /** Text in quotes, cut short and on one line. */
    public static String quote(String text) {
        StringBuilder quoted = new StringBuilder("\"");
        text.codePoints()
                .limit(LONGEST_QUOTE)
                .forEach(next -> quoted.append(Character.isISOControl(next) ? escape(next) : Character.toString(next)));
        return quoted.append(text.codePointCount(0, text.length()) > LONGEST_QUOTE ? "...\"" : "\"")
                .toString();
    }

    private static String escape(int control) {
        return control == '\n' ? "\\n" : control == '\t' ? "\\t" : String.format("\\u%04x", control);
    }

    /** Notes that the value is in the field, the column or the map entry of this name. */
    public BadValueException in(String name) {
        return prepend(name);
    }

    public BadValueException atIndex(int index) {
        return prepend("[" + index + "]");
    }

    private BadValueException prepend(String step) {
        path = path.isEmpty() || path.startsWith("[") ? step + path : step + "." + path;
        return this;
    }

    /**
     * The failure for the user.
     *
     * @param place the file and the line or the row
     * @param noun what the format calls a place in a row
     */
    public PermanentFailureException at(String place, String noun) {
        String message = place + (path.isEmpty() ? "" : ", " + noun + " " + quote(path)) + ": " + getMessage();
        Throwable cause = getCause();
        return cause == null ? new PermanentFailureException(message) : new PermanentFailureException(message, cause);
    }
}
