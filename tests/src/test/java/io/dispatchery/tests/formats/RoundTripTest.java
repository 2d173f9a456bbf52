package io.dispatchery.tests.formats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Sink;
import io.dispatchery.format.Column;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Every format gives back what it was given, on executor processes, and DuckDB agrees about what the files hold. */
class RoundTripTest {
    private static Dispatchery cluster;

    @TempDir
    Path directory;

    @BeforeAll
    static void start() {
        cluster = Dispatchery.builder().backend("process").executors(1).cores(2).start();
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    private static void duckDb(String sql) throws SQLException {
        Properties offline = new Properties();
        offline.setProperty("autoinstall_known_extensions", "false");
        offline.setProperty("autoload_known_extensions", "false");
        try (Connection connection = DriverManager.getConnection("jdbc:duckdb:", offline);
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    record Scalars(
            int id,
            String text,
            Optional<String> maybe,
            Boolean flag,
            Byte tiny,
            Short small,
            Long large,
            Float single,
            Double number,
            BigInteger huge,
            BigDecimal exact,
            Character letter,
            DayOfWeek weekday,
            UUID uuid,
            LocalDate day,
            LocalTime time,
            LocalDateTime local,
            Instant instant,
            OffsetDateTime offset,
            ZonedDateTime zoned,
            Duration duration) {}

    private static final List<String> PIECES = List.of(
            "a", " ", "\"", ",", ";", "\t", "\n", "\r\n", "\\", "é", "😀", "#", "=", "null", "Total", "\uFEFF",
            "\u3000");

    private static String text(Random random) {
        return random.ints(random.nextInt(4), 0, PIECES.size())
                .mapToObj(PIECES::get)
                .collect(Collectors.joining());
    }

    private static <V> V orNull(Random random, V value) {
        return random.nextInt(5) == 0 ? null : value;
    }

    private static Scalars scalars(int seed) {
        Random random = new Random(seed);
        double[] edges = {Double.NaN, Double.NEGATIVE_INFINITY, -0.0, 0.0, Double.MIN_VALUE, Double.MAX_VALUE, 1.234};
        double number = seed < edges.length ? edges[seed] : Double.longBitsToDouble(random.nextLong());
        Instant instant =
                Instant.ofEpochSecond(random.nextInt() * 3L / 60 * 60, seed % 2L * random.nextInt(1_000_000_000));
        ZonedDateTime zoned = instant.atZone(ZoneId.of(seed % 3 == 0 ? "Z" : "America/St_Johns"));
        return new Scalars(
                seed,
                orNull(random, text(random)),
                Optional.ofNullable(orNull(random, text(random))),
                orNull(random, random.nextBoolean()),
                orNull(random, (byte) random.nextInt()),
                orNull(random, (short) random.nextInt()),
                orNull(random, random.nextLong()),
                seed < edges.length ? (float) number : Float.intBitsToFloat(random.nextInt()),
                number,
                orNull(random, new BigInteger(120, random).negate()),
                orNull(random, BigDecimal.valueOf(random.nextLong(), 18)),
                orNull(random, " ,\"xé".charAt(seed % 5)),
                orNull(random, zoned.getDayOfWeek()),
                orNull(random, new UUID(random.nextLong(), random.nextLong())),
                orNull(random, LocalDate.ofEpochDay(random.nextInt() / 100)),
                orNull(random, zoned.toLocalTime()),
                orNull(random, zoned.toLocalDateTime()),
                orNull(random, instant),
                orNull(random, zoned.toOffsetDateTime()),
                orNull(random, zoned),
                orNull(random, Duration.ofNanos(random.nextLong())));
    }

    private <T> List<T> roundTrip(Format format, Class<T> type, List<T> records) {
        Path output = directory.resolve(type.getSimpleName());
        cluster.parallelize(records, 2).write(format.sink(output, type));
        return cluster.read(format.source(output, type), 7).collect();
    }

    @ParameterizedTest
    @EnumSource
    void everyScalarReadsBackEqual(Format format) {
        List<Scalars> records =
                IntStream.range(0, 1000).mapToObj(RoundTripTest::scalars).toList();

        assertThat(roundTrip(format, Scalars.class, records)).containsExactlyElementsOf(records);
    }

    public static class Upload implements Serializable {
        @Column("File name")
        private String name;

        public byte[] content;

        public String getName() {
            return name;
        }

        public void setName(String name) {
            this.name = name;
        }

        static Upload of(String name, byte[] content) {
            Upload upload = new Upload();
            upload.setName(name);
            upload.content = content;
            return upload;
        }
    }

    @ParameterizedTest
    @EnumSource
    void beansReadBackEqual(Format format) {
        List<Upload> uploads =
                List.of(Upload.of("a", new byte[] {-1, 0}), Upload.of("", new byte[0]), Upload.of("b", null));

        assertThat(roundTrip(format, Upload.class, uploads))
                .usingRecursiveComparison()
                .isEqualTo(uploads);
    }

    @SuppressWarnings("ArrayRecordComponent") // The records are compared field by field.
    record Nested(Upload upload, double[] vector, Set<DayOfWeek> days, Map<LocalDate, List<List<String>>> diary) {}

    @ParameterizedTest
    @EnumSource(names = {"JSON", "PARQUET"})
    void nestedValuesReadBackEqual(Format format) {
        List<Nested> records = List.of(
                new Nested(null, null, null, null),
                new Nested(Upload.of(null, null), new double[0], Set.of(), Map.of()),
                new Nested(
                        Upload.of("a", new byte[1]),
                        new double[] {1, -0.5},
                        Set.of(DayOfWeek.MONDAY),
                        Map.of(LocalDate.EPOCH, Arrays.asList(Arrays.asList("a", null), List.of(), null))));

        assertThat(roundTrip(format, Nested.class, records))
                .usingRecursiveComparison()
                .isEqualTo(records);
    }

    @ParameterizedTest
    @EnumSource
    void textThatUtf8CannotHoldIsRefused(Format format) {
        assertThatThrownBy(() -> cluster.range(1, 1)
                        .map(i -> Upload.of("😀".substring(1), null))
                        .write(format.sink(directory.resolve("out"), Upload.class)))
                .hasMessageContainingAll("field \"File name\"", "surrogate");
    }

    record Amount(BigDecimal value) {}

    @ParameterizedTest
    @EnumSource
    void whatCouldNotBeReadBackIsRefused(Format format) {
        Sink<Amount> sink = format.sink(directory.resolve("out"), Amount.class);

        assertThatThrownBy(() -> cluster.range(1, 1)
                        .map(i -> new Amount(BigDecimal.TEN.pow(1000)))
                        .write(sink))
                .hasMessageContainingAll("field \"value\"", "round it");
        assertThatThrownBy(() -> cluster.range(1, 1).map(i -> (Amount) null).write(sink))
                .hasMessageContaining("the record itself is null");
    }

    record Entry(int id, String text, Double amount, LocalDate day, LocalDateTime moment, boolean flag) {
        static Entry of(int seed) {
            Random random = new Random(seed);
            LocalDateTime moment = LocalDateTime.ofEpochSecond(random.nextInt(), seed % 1000 * 1000, ZoneOffset.UTC);
            // DuckDB writes spaces at the edges of a CSV cell without quotes.
            String text = seed % 10 == 0 ? "" : "<" + RoundTripTest.text(random) + ">";
            return new Entry(
                    seed,
                    orNull(random, text),
                    orNull(random, random.nextGaussian() * Math.pow(10, seed % 40 - 20)),
                    orNull(random, moment.toLocalDate()),
                    moment,
                    random.nextBoolean());
        }
    }

    /** DuckDB reads one format and writes the next, so that a fault of a writer cannot cancel that of its reader. */
    @ParameterizedTest
    @CsvSource({"CSV, JSON", "JSON, PARQUET", "PARQUET, CSV"})
    void duckDbCarriesTheRecordsFromOneFormatToAnother(Format format, Format next) throws SQLException {
        List<Entry> entries = IntStream.range(0, 500).mapToObj(Entry::of).toList();

        Path ours = directory.resolve("ours");
        Path theirs = directory.resolve("theirs");

        cluster.parallelize(entries, 2).write(format.sink(ours, Entry.class));
        duckDb("COPY (SELECT id::INT id, text, amount::DOUBLE amount, day::DATE AS day, moment::TIMESTAMP moment,"
                + " flag::BOOLEAN flag FROM " + String.format(format.table, ours) + " ORDER BY 1) TO '" + theirs
                + "' (FORMAT " + next + ")");

        assertThat(cluster.read(next.source(theirs, Entry.class), 5).collect()).containsExactlyElementsOf(entries);
    }
}
