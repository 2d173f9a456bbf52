package io.dispatchery.format.text;

import static io.dispatchery.format.record.BadValueException.quote;

import io.dispatchery.format.record.BadValueException;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Puts a local time in its zone, where that gives one instant. */
final class Zones {
    private static final Pattern FIXED = Pattern.compile("(Etc/)?(UTC?|GMT)([-+].*)?");
    private static final Pattern NOT_LETTERS = Pattern.compile("\\P{L}+");
    private static final List<DateTimeFormatter> NAMES = List.of(
            DateTimeFormatter.ofPattern("z", Locale.ENGLISH),
            DateTimeFormatter.ofPattern("zzzz", Locale.ENGLISH),
            DateTimeFormatter.ofPattern("v", Locale.ENGLISH),
            DateTimeFormatter.ofPattern("vvvv", Locale.ENGLISH));

    private Zones() {}

    /** Whether the text spells out this zone. Otherwise the JDK has picked it from those that share a name. */
    static boolean isSpelledOut(ZoneId zone, String text) {
        return zone instanceof ZoneOffset
                || FIXED.matcher(zone.getId()).matches()
                || (zone.getId().contains("/") && words(text).contains(words(zone.getId())));
    }

    /** The time whose text has a name such as BST, which must be what the user's zone is called at that time. */
    static ZonedDateTime named(LocalDateTime local, @Nullable ZoneId zone, String text) {
        if (zone == null) {
            throw new BadValueException(quote(text) + " has a zone's name, which could stand for several offsets;"
                    + " say whose name it is with zone(ZoneId), such as Europe/London for GMT and BST");
        }
        String words = words(text);
        List<ZonedDateTime> readings = zone.getRules().getValidOffsets(local).stream()
                .map(offset -> ZonedDateTime.ofStrict(local, offset, zone))
                .filter(time -> NAMES.stream().anyMatch(name -> words.contains(words(name.format(time)))))
                .toList();
        if (readings.size() != 1 || zone instanceof ZoneOffset) {
            throw new BadValueException(quote(text) + " does not name one time in " + zone + "; give zone(ZoneId) the"
                    + " right region, or a fixed offset with the name in the pattern as text, such as 'EST'");
        }
        return readings.get(0);
    }

    private static String words(String text) {
        return NOT_LETTERS.matcher(" " + text + " ").replaceAll(" ").toLowerCase(Locale.ROOT);
    }

    /** The time in the zone that its text spells out, or else in the user's. */
    static ZonedDateTime place(LocalDateTime local, @Nullable ZoneId written, @Nullable ZoneId given, String text) {
        ZoneId zone = written != null ? written : given;
        if (zone == null) {
            throw new BadValueException(quote(text) + " has no time zone; name it with zone(ZoneId),"
                    + " or declare the field as LocalDateTime");
        }
        int readings = zone.getRules().getValidOffsets(local).size();
        if (readings != 1) {
            throw new BadValueException(
                    quote(text) + (readings == 0 ? " does not exist in " : " comes twice in ") + zone
                            + ", where the clocks change; "
                            + (written != null
                                    ? "write it with its offset, or declare the field as String"
                                    : "give zone(ZoneId) a fixed offset, or declare the field as LocalDateTime"));
        }
        return local.atZone(zone);
    }
}
