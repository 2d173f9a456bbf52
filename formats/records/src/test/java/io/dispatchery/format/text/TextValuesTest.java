package io.dispatchery.format.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.format.record.BadValueException;
import io.dispatchery.format.record.Scalar;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TextValuesTest {
    private static final TextOptions PLAIN = TextOptions.DEFAULTS;

    private static Object parse(TextOptions options, Class<?> type, String text) {
        return new TextValues(options, false).parse(Scalar.of(type), text);
    }

    private static String digits(Random random, int count) {
        return random.ints(count, 0, 10).mapToObj(Integer::toString).collect(Collectors.joining());
    }

    @Test
    void numbersOfAnyLengthAreReadAsTheJdkReadsThem() {
        Random random = new Random(1);
        for (int i = 0; i < 20_000; i++) {
            String whole = (random.nextBoolean() ? "-" : "") + digits(random, 1 + random.nextInt(21));
            String text = whole + "." + digits(random, random.nextInt(21)) + (i % 5 == 0 ? "e-" + i % 9 : "");

            assertThat(parse(PLAIN, double.class, text)).as(text).isEqualTo(Double.valueOf(text));
            assertThat(parse(PLAIN, float.class, text)).as(text).isEqualTo(Float.valueOf(text));
            assertThat(parse(PLAIN, BigDecimal.class, text)).isEqualTo(new BigDecimal(text));
            assertThat(parse(PLAIN, BigInteger.class, whole)).isEqualTo(new BigInteger(whole));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            int                     | 12.0                              | 12
            int                     | 1.2E3                             | 1200
            int                     | −5                                | -5
            long                    | -9223372036854775808              | -9223372036854775808
            double                  | -inf                              | -Infinity
            boolean                 | Yes                               | true
            java.time.DayOfWeek     | monday                            | MONDAY
            java.time.LocalTime     | 9:05                              | 09:05
            java.time.LocalDateTime | 2024-01-31 23:59                  | 2024-01-31T23:59
            java.time.Instant       | 2024-01-31T23:59:59.05Z           | 2024-01-31T23:59:59.050Z
            java.time.Instant       | 2024-01-31 23:59:59+01            | 2024-01-31T22:59:59Z
            java.time.Instant       | 2024-01-31 23:59:59 +0530         | 2024-01-31T18:29:59Z
            java.time.Instant       | -1000000000-01-01T00:00:00Z       | -1000000000-01-01T00:00:00Z
            """)
    void formsThatMeanOneThingAreRead(Class<?> type, String text, String value) {
        assertThat(parse(PLAIN, type, text)).hasToString(value);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            int                     | 2147483648           | declare the field as long
            long                    | 9223372036854775808  | out of the range
            long                    | 1e999999999          | out of the range
            long                    | 1.23457E+15          | lacks its last digits
            int                     | 1.5                  | not a whole number
            int                     | 1.000                | decimals or thousands
            double                  | 1,234                | decimals or thousands
            double                  | 1,5                  | decimalMark(',')
            double                  | 1,234.5              | decimalMark('.')
            double                  | 1e999                | out of the range
            double                  | 1e-999               | out of the range
            float                   | 1e39                 | out of the range
            double                  | 1d                   | not a number
            double                  | 0x1p3                | not a number
            int                     | -                    | not a number
            boolean                 | 2                    | not true or false
            java.time.DayOfWeek     | Mon                  | MONDAY
            java.util.UUID          | 1-2-3-4-5            | not a UUID
            java.time.LocalDate     | 2023-02-29           | not a date
            java.time.LocalDate     | 01/02/2024           | dateFormat("d/M/yyyy") or dateFormat("M/d/yyyy")
            java.time.LocalDate     | 45293                | unknown unit
            java.time.LocalDateTime | 31.01.2024 10:00     | timestampFormat("d.M.yyyy H:mm")
            java.time.LocalDateTime | 2024-01-31T10:00:00Z | would drop
            java.time.Instant       | 2024-01-31T10:00:00  | zone(ZoneId)
            """)
    void textThatWouldNeedAGuessIsRefusedWithTheRemedy(Class<?> type, String text, String remedy) {
        assertThatThrownBy(() -> parse(PLAIN, type, text))
                .isInstanceOf(BadValueException.class)
                .hasMessageContaining(remedy);
    }

    @Test
    void decimalMarkSettlesWhatPartsThousands() {
        TextOptions comma = PLAIN.withDecimalMark(',');

        assertThat(parse(comma, double.class, "1.234")).isEqualTo(1234.0);
        assertThat(parse(comma, double.class, "1,234")).isEqualTo(1.234);
        assertThat(parse(comma, BigDecimal.class, "-1\u00a0234\u00a0567,50")).isEqualTo(new BigDecimal("-1234567.50"));
        assertThat(parse(PLAIN.withDecimalMark('.'), int.class, "1,234")).isEqualTo(1234);
        assertThatThrownBy(() -> parse(comma, double.class, "12.5")).hasMessageContaining("decimalMark('.')");
        assertThatThrownBy(() -> parse(comma, double.class, "1.23.456")).hasMessageContaining("not a number");
    }

    @Test
    void patternIsStrictAndTheOnlyOne() {
        TextOptions options = PLAIN.withDateFormat("d/M/yyyy")
                .withTimestampFormat("M/d/yy h:mm a")
                .withTwoDigitYearsFrom(1950);

        assertThat(parse(options, LocalDate.class, "01/02/2024")).isEqualTo(LocalDate.of(2024, 2, 1));
        assertThat(parse(options, LocalDateTime.class, "1/2/24 3:04 pm"))
                .isEqualTo(LocalDateTime.of(2024, 1, 2, 15, 4));
        assertThatThrownBy(() -> parse(options, LocalDate.class, "30/02/2024")).hasMessageContaining("d/M/yyyy");
        assertThatThrownBy(() -> parse(options, LocalDate.class, "2024-01-02")).hasMessageContaining("d/M/yyyy");
        assertThatThrownBy(() -> PLAIN.withDateFormat("jjjj")).isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void localTimeThatAChangeOfTheClocksSkipsOrRepeatsIsRefused() {
        TextOptions berlin = PLAIN.withZone(ZoneId.of("Europe/Berlin"));

        assertThat(parse(berlin, Instant.class, "2024-07-01 12:00:00"))
                .isEqualTo(Instant.parse("2024-07-01T10:00:00Z"));
        assertThatThrownBy(() -> parse(berlin, Instant.class, "2024-03-31 02:30:00"))
                .hasMessageContaining("does not exist");
        assertThatThrownBy(() -> parse(berlin, Instant.class, "2024-10-27 02:30:00"))
                .hasMessageContaining("comes twice");
    }

    @Test
    void yearOfTwoDigitsNeedsItsCentury() {
        for (String pattern : new String[] {"d/M/yy", "d/M/y", "d/M/uu", "d/M[/yy]"}) {
            TextOptions options = PLAIN.withDateFormat(pattern);

            assertThatThrownBy(() -> parse(options, LocalDate.class, "31/12/85"))
                    .hasMessageContaining("twoDigitYearsFrom");
            assertThat(parse(options.withTwoDigitYearsFrom(1950), LocalDate.class, "31/12/85"))
                    .hasToString("1985-12-31");
            assertThat(parse(options.withTwoDigitYearsFrom(1950), LocalDate.class, "29/2/00"))
                    .hasToString("2000-02-29");
        }
        assertThat(parse(PLAIN.withDateFormat("d/M/y"), LocalDate.class, "1/2/2024"))
                .hasToString("2024-02-01");
        assertThatThrownBy(() -> parse(PLAIN, LocalDate.class, "31/12/85"))
                .hasMessageContainingAll("d/M/yy", "twoDigitYearsFrom");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            2024-07-01 12:00 BST           | Europe/London    | 2024-07-01T11:00:00Z
            2024-07-01 12:00 IST           | Asia/Kolkata     | 2024-07-01T06:30:00Z
            2024-07-01 12:00 IST           | Europe/Dublin    | 2024-07-01T11:00:00Z
            2024-11-03 01:30 EST           | America/New_York | 2024-11-03T06:30:00Z
            2024-11-03 01:30 EDT           | America/New_York | 2024-11-03T05:30:00Z
            2024-07-01 12:00 UTC           |                  | 2024-07-01T12:00:00Z
            2024-07-01 12:00 GMT           | Europe/London    | 2024-07-01T12:00:00Z
            2024-07-01 12:00 +02:00        |                  | 2024-07-01T10:00:00Z
            2024-07-01 12:00 Europe/London |                  | 2024-07-01T11:00:00Z
            2024-07-01 12:00 BST           |                  |
            2024-07-01 12:00 CET           |                  |
            2024-07-01 12:00 EST           | America/New_York |
            2024-07-01 12:00 PDT           | America/New_York |
            """)
    void nameOfAZoneGivesTheRightInstantOrIsRefused(String text, ZoneId zone, Instant instant) {
        TextOptions options = (zone == null ? PLAIN : PLAIN.withZone(zone)).withTimestampFormat("yyyy-MM-dd HH:mm z");

        if (instant == null) {
            assertThatThrownBy(() -> parse(options, Instant.class, text)).hasMessageContaining("zone(ZoneId)");
        } else {
            assertThat(parse(options, Instant.class, text)).isEqualTo(instant);
        }
    }
}
