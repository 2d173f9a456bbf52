package io.dispatchery.format.text;

import static io.dispatchery.format.record.BadValueException.quote;

import io.dispatchery.format.record.BadValueException;
import io.dispatchery.format.record.Scalar;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.time.temporal.TemporalQuery;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads dates and timestamps: in ISO 8601, or in the one pattern that the user has named. */
final class Times {
    private static final int DATE_LENGTH = "2024-01-31".length();
    private static final int TIMESTAMP_LENGTH = "2024-01-31T23:59:59".length();
    private static final int NANO_DIGITS = 9;

    /** The patterns that an error suggests, if the text fits them. */
    private static final List<String> USUAL_DATES = List.of(
            "yyyy-M-d",
            "yyyy/M/d",
            "yyyy.M.d",
            "yyyyMMdd",
            "d/M/yyyy",
            "M/d/yyyy",
            "d/M/yy",
            "M/d/yy",
            "d.M.yyyy",
            "d.M.yy",
            "d-M-yyyy",
            "M-d-yyyy",
            "d MMM yyyy",
            "d-MMM-yyyy",
            "d-MMM-yy",
            "d MMMM yyyy",
            "MMM d, yyyy",
            "MMMM d, yyyy");

    private static final List<String> USUAL_TIMES =
            List.of(" H:mm", " H:mm:ss", " H:mm:ss.SSS", "'T'H:mm:ss", " h:mm a", " h:mm:ss a", " H:mm:ssXXX");

    private static final DateTimeFormatter ISO_TIMESTAMP = new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .append(DateTimeFormatter.ISO_LOCAL_DATE_TIME)
            .appendPattern("[[ ][XXXXX][XXXX][X]['['VV']']]")
            .toFormatter(Locale.ROOT)
            .withResolverStyle(ResolverStyle.STRICT);

    private final TextOptions options;
    private final @Nullable TimePattern dates;
    private final @Nullable TimePattern timestamps;

    Times(TextOptions options) {
        this.options = options;
        dates = options.dateFormat() == null
                ? null
                : new TimePattern(options.dateFormat(), options.twoDigitYearsFrom());
        timestamps = options.timestampFormat() == null
                ? null
                : new TimePattern(options.timestampFormat(), options.twoDigitYearsFrom());
    }

    /** Returns the pattern if it is one. */
    static String checked(String pattern) {
        try {
            new TimePattern(pattern, null);
            return pattern;
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    quote(pattern) + " is not a DateTimeFormatter pattern: " + e.getMessage(), e);
        }
    }

    LocalDate date(char[] text, int from, int to) {
        try {
            LocalDate usual = dates == null && to - from == DATE_LENGTH ? usualDate(text, from) : null;
            if (usual != null) {
                return usual;
            }
            String written = new String(text, from, to - from);
            return dates == null ? LocalDate.parse(written) : LocalDate.from(dates.parse(written));
        } catch (DateTimeException e) {
            throw refusal(
                    new String(text, from, to - from),
                    options.dateFormat() == null ? "a date like 2024-01-31" : "a date like " + options.dateFormat(),
                    "dateFormat",
                    USUAL_DATES.stream(),
                    LocalDate::from);
        }
    }

    Object timestamp(Scalar type, char[] text, int from, int to) {
        try {
            boolean utc = to > from && text[to - 1] == 'Z';
            LocalDateTime usual = timestamps == null ? usualTimestamp(text, from, utc ? to - 1 : to) : null;
            if (usual != null && type.kind() == (utc ? Scalar.Kind.INSTANT : Scalar.Kind.DATE_TIME)) {
                return utc ? usual.toInstant(ZoneOffset.UTC) : usual;
            }
            return parseAnyForm(type, new String(text, from, to - from));
        } catch (DateTimeException e) {
            throw refusal(
                    new String(text, from, to - from),
                    "a timestamp like "
                            + (options.timestampFormat() == null ? "2024-01-31T23:59:59" : options.timestampFormat()),
                    "timestampFormat",
                    USUAL_DATES.stream().flatMap(date -> USUAL_TIMES.stream().map(time -> date + time)),
                    LocalDateTime::from);
        }
    }

    private Object parseAnyForm(Scalar type, String text) {
        if (timestamps == null && type.kind() == Scalar.Kind.INSTANT && text.matches("[+-]\\d{10}-.*")) {
            // The first and the last instants lie beyond the years of every other type.
            return Instant.parse(text);
        }
        TemporalAccessor parsed = timestamps != null
                ? timestamps.parse(text)
                : ISO_TIMESTAMP.parse(
                        text.indexOf(' ') == DATE_LENGTH
                                ? text.substring(0, DATE_LENGTH) + 'T' + text.substring(DATE_LENGTH + 1)
                                : text);
        LocalDateTime local = LocalDateTime.from(parsed);
        ZoneId written = parsed.query(TemporalQueries.zone());
        if (type.kind() == Scalar.Kind.DATE_TIME) {
            if (written != null) {
                throw new BadValueException(quote(text) + " has a time zone, which LocalDateTime would drop;"
                        + " declare the field as Instant or OffsetDateTime");
            }
            return local;
        }
        ZonedDateTime zoned = inZone(parsed, local, written, text);
        return switch (type.kind()) {
            case INSTANT -> zoned.toInstant();
            case OFFSET_DATE_TIME -> zoned.toOffsetDateTime();
            default -> zoned;
        };
    }

    private ZonedDateTime inZone(TemporalAccessor parsed, LocalDateTime local, @Nullable ZoneId written, String text) {
        boolean isName =
                written != null && timestamps != null && timestamps.hasZoneName() && !Zones.isSpelledOut(written, text);
        if (parsed.isSupported(ChronoField.OFFSET_SECONDS)) {
            return isName ? local.atZone(ZoneOffset.from(parsed)) : ZonedDateTime.from(parsed);
        }
        return isName ? Zones.named(local, options.zone(), text) : Zones.place(local, written, options.zone(), text);
    }

    /** Reads {@code 2024-01-31} many times faster than a formatter does. It returns null for any other form. */
    private static @Nullable LocalDate usualDate(char[] text, int at) {
        int year = digits(text, at, 4);
        int month = digits(text, at + 5, 2);
        int day = digits(text, at + 8, 2);
        return (year | month | day) >= 0 && text[at + 4] == '-' && text[at + 7] == '-'
                ? LocalDate.of(year, month, day)
                : null;
    }

    /** Reads {@code 2024-01-31T23:59:59}, with any decimals. It returns null for any other form. */
    private static @Nullable LocalDateTime usualTimestamp(char[] text, int at, int to) {
        int decimals = to - at - TIMESTAMP_LENGTH - 1;
        if (decimals < -1
                || decimals > NANO_DIGITS
                || (text[at + 10] != 'T' && text[at + 10] != ' ')
                || text[at + 13] != ':'
                || text[at + 16] != ':'
                || (decimals >= 0 && text[at + TIMESTAMP_LENGTH] != '.')) {
            return null;
        }
        int hour = digits(text, at + 11, 2);
        int minute = digits(text, at + 14, 2);
        int second = digits(text, at + 17, 2);
        int nanos = digits(text, at + TIMESTAMP_LENGTH + 1, decimals);
        for (int i = decimals; nanos > 0 && i < NANO_DIGITS; i++) {
            nanos *= 10;
        }
        LocalDate date = usualDate(text, at);
        return date != null && (hour | minute | second | nanos) >= 0 ? date.atTime(hour, minute, second, nanos) : null;
    }

    /** The number that these digits make, or -1 if one is no digit. */
    private static int digits(char[] text, int at, int count) {
        int value = 0;
        for (int i = 0; i < count; i++) {
            int digit = text[at + i] - '0';
            if (digit < 0 || digit > 9) {
                return -1;
            }
            value = value * 10 + digit;
        }
        return value;
    }

    private static BadValueException refusal(
            String text, String expected, String option, Stream<String> patterns, TemporalQuery<?> query) {
        List<String> fitting =
                patterns.filter(pattern -> fits(text, pattern, query)).toList();
        String calls = fitting.stream()
                .map(pattern -> option + "(\"" + pattern + "\")")
                .collect(Collectors.joining(" or "));
        String advice;
        if (!fitting.isEmpty()) {
            advice = (fitting.size() > 1 ? ", and could be read two ways; set " : "; set ")
                    + calls
                    + (calls.contains("yyyy") ? "" : ", and " + TimePattern.NAME_THE_CENTURY);
        } else if (text.matches("\\d+([.,]\\d+)?")) {
            advice = ", but a count in an unknown unit, such as a spreadsheet's days or seconds since 1970;"
                    + " declare the field as long or double, and convert it";
        } else {
            advice = "; mend it, or name its pattern with " + option + "(String)";
        }
        return new BadValueException(quote(text) + " is not " + expected + advice);
    }

    private static boolean fits(String text, String pattern, TemporalQuery<?> query) {
        try {
            return new TimePattern(pattern, 2000).parse(text).query(query) != null;
        } catch (DateTimeException e) {
            return false;
        }
    }
}
