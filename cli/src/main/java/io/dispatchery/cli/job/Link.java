package io.dispatchery.cli.job;

import io.dispatchery.api.task.PermanentFailureException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** One line of an edge file. */
record Link(String source, String target) {
    /** A line is parted by the first of these that it has outside quotes, so a name may hold the later ones. */
    private static final List<String> SEPARATORS = List.of("\t", ";", ",", " ");

    /** A whole name in quotes, within which a quote is doubled. */
    private static final Pattern QUOTED = Pattern.compile("(?<![^\t;, ])\"(?:[^\"]++|\"\")*+\"(?![^\t;, ])");

    private static final Set<Link> HEADERS =
            Set.of(new Link("source", "target"), new Link("from", "to"), new Link("src", "dst"));
    private static final int LONGEST_QUOTE = 80;

    /** Empty for a blank line or a comment. The origin is the name of the input, for errors. */
    static Optional<Link> parse(String line, String origin) {
        String text = line.strip();
        if (text.isEmpty() || text.startsWith("#")) {
            return Optional.empty();
        }
        List<String> names = names(line);
        if (names.isEmpty()) {
            return Optional.empty();
        } else if (names.size() != 2) {
            throw refusal(line, origin, "is not two page names");
        }
        Link link = new Link(names.get(0), names.get(1));
        if (HEADERS.contains(new Link(link.source.toLowerCase(Locale.ROOT), link.target.toLowerCase(Locale.ROOT)))) {
            throw refusal(line, origin, "looks like a header");
        }
        return Optional.of(link);
    }

    private static List<String> names(String line) {
        String masked = line.contains("\"")
                ? QUOTED.matcher(line).replaceAll(name -> "_".repeat(name.end() - name.start()))
                : line;
        String separator =
                SEPARATORS.stream().filter(masked::contains).findFirst().orElse(" ");
        List<String> names = new ArrayList<>(2);
        int start = 0;
        for (String field : masked.split(separator, -1)) {
            String name = unquoted(line.substring(start, start + field.length()).strip());
            if (!name.isEmpty()) {
                names.add(name);
            }
            start += field.length() + separator.length();
        }
        return names;
    }

    private static String unquoted(String name) {
        boolean quoted = name.length() > 1 && name.startsWith("\"") && name.endsWith("\"");
        return quoted ? name.substring(1, name.length() - 1).replace("\"\"", "\"") : name;
    }

    private static PermanentFailureException refusal(String line, String origin, String problem) {
        String quote = line.length() > LONGEST_QUOTE ? line.substring(0, LONGEST_QUOTE) + "..." : line;
        return new PermanentFailureException(origin + " has the line \"" + quote + "\", which " + problem
                + "; mend it, or start it with # to have it skipped");
    }
}
