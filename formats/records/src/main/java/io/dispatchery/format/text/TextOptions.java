package io.dispatchery.format.text;

import java.io.Serializable;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/** What the user has said about how numbers and dates are written. Null stands for nothing said. */
public record TextOptions(
        @Nullable Character decimalMark,
        @Nullable String dateFormat,
        @Nullable String timestampFormat,
        @Nullable ZoneId zone,
        @Nullable Integer twoDigitYearsFrom)
        implements Serializable {
    public static final TextOptions DEFAULTS = new TextOptions(null, null, null, null, null);

    public TextOptions withDecimalMark(char mark) {
        if (mark != '.' && mark != ',') {
            throw new IllegalArgumentException("the decimal mark must be '.' or ',', not '" + mark + "'");
        }
        return new TextOptions(mark, dateFormat, timestampFormat, zone, twoDigitYearsFrom);
    }

    public TextOptions withDateFormat(String pattern) {
        return new TextOptions(decimalMark, Times.checked(pattern), timestampFormat, zone, twoDigitYearsFrom);
    }

    public TextOptions withTimestampFormat(String pattern) {
        return new TextOptions(decimalMark, dateFormat, Times.checked(pattern), zone, twoDigitYearsFrom);
    }

    public TextOptions withZone(ZoneId id) {
        return new TextOptions(decimalMark, dateFormat, timestampFormat, id, twoDigitYearsFrom);
    }

    public TextOptions withTwoDigitYearsFrom(int year) {
        if (year < 1 || year > 9900) {
            throw new IllegalArgumentException("the first year must be from 1 to 9900, such as 1950, not " + year);
        }
        return new TextOptions(decimalMark, dateFormat, timestampFormat, zone, year);
    }
}
