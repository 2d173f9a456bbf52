package io.dispatchery.format.text;

import static io.dispatchery.format.record.BadValueException.quote;

import io.dispatchery.format.record.BadValueException;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A user's pattern for dates. It refuses 30 February, and a year of two digits whose century nobody has named. */
final class TimePattern {
    static final String NAME_THE_CENTURY = "twoDigitYearsFrom(int), such as 1950 for 1950 to 2049";

    private static final Pattern TOKEN = Pattern.compile("'[^']*'|y+|u+|[zv]");

    /** Years of two digits are put here when their century is unknown. Its leap years are those of 2000 to 2099. */
    private static final int UNKNOWN_CENTURY = 1_000_000;

    private static final int MOST_YEAR_DIGITS = 9;

    private final DateTimeFormatter formatter;
    private boolean hasShortYear;
    private boolean hasZoneName;

    TimePattern(String pattern, @Nullable Integer firstYear) {
        DateTimeFormatterBuilder builder = new DateTimeFormatterBuilder().parseCaseInsensitive();
        int done = 0;
        for (Matcher tokens = TOKEN.matcher(pattern); tokens.find(); ) {
            String token = tokens.group();
            if (token.equals("z") || token.equals("v")) {
                hasZoneName = true;
            } else if (token.charAt(0) != '\'' && token.length() <= 2) {
                hasShortYear = true;
                builder.appendPattern(pattern.substring(done, tokens.start()))
                        .appendValueReduced(
                                token.charAt(0) == 'y' ? ChronoField.YEAR_OF_ERA : ChronoField.YEAR,
                                2,
                                token.length() == 2 ? 2 : MOST_YEAR_DIGITS,
                                firstYear != null ? firstYear : UNKNOWN_CENTURY);
                done = tokens.end();
            }
        }
        // The era is given so that the formatter takes yyyy as well as uuuu.
        formatter = builder.appendPattern(pattern.substring(done))
                .parseDefaulting(ChronoField.ERA, 1)
                .toFormatter(Locale.ENGLISH)
                .withResolverStyle(ResolverStyle.STRICT);
    }

    /** Whether the pattern takes a zone's name or abbreviation. */
    boolean hasZoneName() {
        return hasZoneName;
    }

    TemporalAccessor parse(String text) {
        TemporalAccessor parsed = formatter.parse(text);
        if (hasShortYear && parsed.get(ChronoField.YEAR) >= UNKNOWN_CENTURY) {
            throw new BadValueException(
                    quote(text) + " has a year of two digits, which could be in any century; set " + NAME_THE_CENTURY);
        }
        return parsed;
    }
}
