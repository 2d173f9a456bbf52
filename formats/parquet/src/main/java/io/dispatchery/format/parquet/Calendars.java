package io.dispatchery.format.parquet;

import io.dispatchery.format.record.BadValueException;
import java.time.Instant;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.parquet.format.KeyValue;
import org.jspecify.annotations.Nullable;

/**
 * Which of a file's columns Spark has written in its legacy calendar. That is Julian before October 1582, and has other
 * offsets before 1900, so such values would be read days or minutes off.
 */
record Calendars(boolean legacy, boolean legacyInt96) {
    private static final long FIRST_DAY = LocalDate.of(1582, 10, 15).toEpochDay();
    private static final Instant FIRST_INSTANT = Instant.ofEpochSecond(-2_208_988_800L);

    static Calendars of(@Nullable List<KeyValue> metadata) {
        Map<String, String> values = new HashMap<>();
        if (metadata != null) {
            metadata.forEach(entry -> values.put(entry.getKey(), String.valueOf(entry.getValue())));
        }
        String spark = values.getOrDefault("org.apache.spark.version", "");
        // Spark has named its version since 2.4, and its schema from the start.
        boolean beforeThree = spark.startsWith("2.")
                || (spark.isEmpty() && values.containsKey("org.apache.spark.sql.parquet.row.metadata"));
        return new Calendars(
                beforeThree || values.containsKey("org.apache.spark.legacyDateTime"),
                beforeThree || spark.startsWith("3.0.") || values.containsKey("org.apache.spark.legacyINT96"));
    }

    LocalDate date(long day) {
        if (legacy && day < FIRST_DAY) {
            throw refusal("a date before 1582-10-15");
        }
        return LocalDate.ofEpochDay(day);
    }

    Instant checked(Instant instant, boolean int96) {
        if ((int96 ? legacyInt96 : legacy) && instant.isBefore(FIRST_INSTANT)) {
            throw refusal("a timestamp before 1900");
        }
        return instant;
    }

    private static BadValueException refusal(String what) {
        return new BadValueException(
                "it is " + what + " in Spark's legacy calendar, which is not read; write the file"
                        + " again with spark.sql.parquet.datetimeRebaseModeInWrite and int96RebaseModeInWrite set to CORRECTED");
    }
}
