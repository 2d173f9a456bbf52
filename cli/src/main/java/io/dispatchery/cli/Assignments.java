package io.dispatchery.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.client.text.BadByteException;
import io.dispatchery.client.text.LineReader;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** Settings written as {@code KEY=VALUE}. Errors never quote them, since a value may be secret. */
final class Assignments {
    /** A value in a file: all of it in one pair of quotes, or else bare, and then perhaps a comment. */
    private static final String VALUE = "\\h*(?:\"([^\"]*)\"|'([^']*)'|(.*?))\\h*(?:(?<=\\h)#.*)?\\z";

    private Assignments() {}

    /** The settings in the files of {@code --config}, overridden by the arguments of {@code --set}. */
    static Map<String, String> read(List<Path> configs, List<String> assignments) {
        Map<String, String> settings = new LinkedHashMap<>();
        configs.forEach(file -> putFile(file, settings));
        assignments.forEach(assignment -> put(assignment, "an argument of --set", UnaryOperator.identity(), settings));
        return settings;
    }

    /** Adds one assignment, which replaces an earlier one of the same key. */
    private static void put(
            String assignment, String origin, UnaryOperator<String> reading, Map<String, String> settings) {
        int sign = assignment.indexOf('=');
        if (sign < 0 || assignment.substring(0, sign).isBlank()) {
            throw new DispatcheryException(origin + " is not of the form KEY=VALUE, as in executor.memory=2g");
        }
        settings.put(assignment.substring(0, sign).strip(), reading.apply(assignment.substring(sign + 1)));
    }

    /** Adds the assignment on each line of a file. Blank lines, and those that start with {@code #}, are skipped. */
    static void putFile(Path file, Map<String, String> settings) {
        List<String> lines;
        try {
            lines = LineReader.readAll(file, UTF_8);
        } catch (BadByteException e) {
            throw e.withRemedy("save it as UTF-8");
        }
        for (int i = 0; i < lines.size(); i++) {
            String line = lines.get(i).strip();
            if (!line.isEmpty() && !line.startsWith("#")) {
                put(line, "line " + (i + 1) + " of " + file, Assignments::valueIn, settings);
            }
        }
    }

    private static String valueIn(String text) {
        return Pattern.compile(VALUE, Pattern.DOTALL).matcher(text).replaceFirst("$1$2$3");
    }
}
