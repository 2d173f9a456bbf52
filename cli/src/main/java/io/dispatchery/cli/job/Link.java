package io.dispatchery.cli.job;

import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.format.csv.Csv;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One line of an edge file. */
record Link(String source, String target) {
    /** A line is parted by the first of these that it has outside quotes, so a name may hold the later ones. */
    private static final List<Character> SEPARATORS = List.of('\t', ';', ',', ' ');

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
        String outsideQuotes = line.contains("\"") ? QUOTED.matcher(line).replaceAll("") : line;
        char separator = SEPARATORS.stream()
                .filter(next -> outsideQuotes.indexOf(next) >= 0)
                .findFirst()
                .orElse(' ');
        return Csv.cells(line, separator).orElseGet(() -> oneByOne(line, separator)).stream()
                .filter(name -> !name.isEmpty())
                .toList();
    }

    /** A name may start with a quote and not be quoted, as "Weird Al" Yankovic does. CSV has no such cell. */
    private static List<String> oneByOne(String line, char separator) {
        return Stream.of(line.split(String.valueOf(separator)))
                .flatMap(name -> Csv.cells(name, separator).orElse(List.of(name.strip())).stream())
                .toList();
    }

    private static PermanentFailureException refusal(String line, String origin, String problem) {
        String quote = line.length() > LONGEST_QUOTE ? line.substring(0, LONGEST_QUOTE) + "..." : line;
        return new PermanentFailureException(origin + " has the line \"" + quote + "\", which " + problem
                + "; mend it, or start it with # to have it skipped");
    }
}
