package io.dispatchery.format.parquet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Source;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.parquet.column.ColumnWriteStore;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.GroupWriter;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.io.api.RecordConsumer;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** DuckDB writes what is read here, and reads what is written. */
class ParquetTest {
    private static Dispatchery cluster;

    @TempDir
    Path directory;

    @BeforeAll
    static void start() {
        cluster = Dispatchery.builder().cores(2).start();
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    /** Runs a statement in DuckDB, and returns the first column of its result as text. */
    private static List<String> duckDb(String sql) throws SQLException {
        Properties offline = new Properties();
        offline.setProperty("autoinstall_known_extensions", "false");
        offline.setProperty("autoload_known_extensions", "false");
        try (Connection connection = DriverManager.getConnection("jdbc:duckdb:", offline);
                Statement statement = connection.createStatement()) {
            List<String> values = new ArrayList<>();
            if (statement.execute(sql)) {
                for (ResultSet rows = statement.getResultSet(); rows.next(); ) {
                    values.add(rows.getString(1));
                }
            }
            return values;
        }
    }

    private Path written(String query, String options) throws SQLException, IOException {
        Path file = Files.createTempDirectory(directory, "duck").resolve("data.parquet");
        duckDb("COPY (" + query + ") TO '" + file + "' (FORMAT parquet" + (options.isEmpty() ? "" : ", " + options)
                + ")");
        return file;
    }

    private <T> List<T> read(String query, Class<T> type) throws SQLException, IOException {
        return cluster.read(Parquet.source(written(query, ""), type)).collect();
    }

    record Point(int x, String label) {}

    @Test
    void functionThatThrowsIsGivenTheNumberOfItsRow() throws SQLException, IOException {
        Path file = written("SELECT i::INT AS x, 'a' || i AS label FROM range(1, 9000) t(i)", "ROW_GROUP_SIZE 2048");
        for (int partitions : new int[] {1, 4}) {
            assertThatThrownBy(() -> cluster.read(Parquet.source(file, Point.class), partitions)
                            .map(point -> 1 / (point.x() - 7001))
                            .count())
                    .hasMessageEndingWith(", on row 7,001 of " + file);
        }
    }

    record Row(
            long id,
            String name,
            String kind,
            Double level,
            boolean even,
            List<Point> path,
            Map<String, List<Integer>> groups) {
        static final String QUERY = """
                SELECT i AS id, 'name é' || i AS name, CASE WHEN i % 7 > 0 THEN 'kind' || i % 300 END AS kind,
                  CASE WHEN i % 1000 < 900 THEN i / 8 END AS level, i % 2 = 0 AS even,
                  CASE i % 4 WHEN 0 THEN NULL WHEN 1 THEN [] ELSE [{x: i::INT, unused: 1, label: NULL}, NULL, {x: 2, unused: 1, label: 'b'}] END AS path,
                  CASE i % 3 WHEN 0 THEN NULL ELSE MAP {'a': [i::INT, NULL], 'b': []} END AS groups
                FROM range(6000) t(i)""";

        static Row of(int i) {
            return new Row(
                    i,
                    "name é" + i,
                    i % 7 > 0 ? "kind" + i % 300 : null,
                    i % 1000 < 900 ? i / 8.0 : null,
                    i % 2 == 0,
                    i % 4 == 0
                            ? null
                            : i % 4 == 1 ? List.of() : Arrays.asList(new Point(i, null), null, new Point(2, "b")),
                    i % 3 == 0 ? null : Map.of("a", Arrays.asList(i, null), "b", List.of()));
        }
    }

    private static final List<Row> ROWS =
            IntStream.range(0, 6000).mapToObj(Row::of).toList();

    @ParameterizedTest
    @ValueSource(
            strings = {
                "COMPRESSION snappy, PARQUET_VERSION V1",
                "COMPRESSION zstd, PARQUET_VERSION V2",
                "COMPRESSION gzip, PARQUET_VERSION V1, DICTIONARY_SIZE_LIMIT 0",
                "COMPRESSION lz4_raw, PARQUET_VERSION V2, DICTIONARY_SIZE_LIMIT 0",
                "COMPRESSION uncompressed"
            })
    void everyCodecAndEncodingIsReadInAnySplits(String options) throws Exception {
        Source<Row> source = Parquet.source(written(Row.QUERY, options + ", ROW_GROUP_SIZE 2048"), Row.class);

        for (int partitions : new int[] {1, 2, 17}) {
            assertThat(cluster.read(source, partitions).collect()).isEqualTo(ROWS);
        }
    }

    @ParameterizedTest
    @EnumSource
    void whatIsWrittenIsReadByDuckDbAndInAnySplits(ParquetWriteOptions.Codec codec) throws Exception {
        Path output = directory.resolve("out");

        cluster.range(ROWS.size(), 1)
                .map(i -> Row.of(i.intValue()))
                .write(Parquet.sink(
                        output,
                        Row.class,
                        ParquetWriteOptions.defaults().codec(codec).rowGroupBytes(30_000)));

        String file = "'" + output.resolve("part-00000.parquet") + "'";
        String summary =
                "SELECT concat_ws('|', id, name, kind, level, even, len(path), path[1].x, path[3].label, map_extract_value(groups, 'a'), cardinality(groups)) FROM ";
        assertThat(duckDb(summary + file + " ORDER BY id"))
                .isEqualTo(duckDb(summary + "(" + Row.QUERY + ") ORDER BY id"));
        assertThat(duckDb("SELECT DISTINCT row_group_id FROM parquet_metadata(" + file + ")"))
                .hasSizeGreaterThan(5);
        assertThat(cluster.read(Parquet.source(output, Row.class), 13).collect())
                .isEqualTo(ROWS);
    }

    record Wide(
            long unsignedInt,
            BigInteger unsignedLong,
            byte small,
            int fromDouble,
            double fromFloat,
            BigDecimal shortDecimal,
            BigDecimal longDecimal,
            LocalDate day,
            LocalTime time,
            LocalDateTime millis,
            LocalDateTime nanos,
            Instant instant,
            UUID id,
            DayOfWeek weekday) {}

    @Test
    void columnTypesAreConvertedWhereNothingIsLost() throws Exception {
        assertThat(read("""
                SELECT 4294967295::UINTEGER unsigned_int, 18446744073709551615::UBIGINT unsigned_long, -7::BIGINT small,
                  3::DOUBLE from_double, 0.5::FLOAT from_float, -1.50::DECIMAL(4, 2) short_decimal,
                  -12345678901234567890.5::DECIMAL(30, 1) long_decimal, DATE '1969-12-31' AS day, TIME '01:02:03.5' AS time,
                  '1969-12-31 23:59:59.999'::TIMESTAMP_MS millis, '2024-01-01 00:00:00.000000001'::TIMESTAMP_NS nanos,
                  '2024-01-01 12:00:00+02'::TIMESTAMPTZ instant, 'f0000000-0000-0000-0000-000000000001'::UUID id,
                  'FRIDAY' weekday""", Wide.class))
                .containsExactly(new Wide(
                        4294967295L,
                        new BigInteger("18446744073709551615"),
                        (byte) -7,
                        3,
                        0.5,
                        new BigDecimal("-1.50"),
                        new BigDecimal("-12345678901234567890.5"),
                        LocalDate.of(1969, 12, 31),
                        LocalTime.parse("01:02:03.5"),
                        LocalDateTime.parse("1969-12-31T23:59:59.999"),
                        LocalDateTime.parse("2024-01-01T00:00:00.000000001"),
                        Instant.parse("2024-01-01T10:00:00Z"),
                        UUID.fromString("f0000000-0000-0000-0000-000000000001"),
                        DayOfWeek.FRIDAY));
    }

    record Legacy(Instant at, List<Integer> bare, List<Integer> twoLevels, List<Point> tuples, String text) {}

    /** Hive, Spark and Avro write these forms, and DuckDB does not, so Parquet's own library writes them. */
    @ParameterizedTest
    @EnumSource
    void olderTimestampsAndListsAreReadFromPagesOfBothVersions(ParquetProperties.WriterVersion version)
            throws IOException {
        MessageType schema = MessageTypeParser.parseMessageType("""
                message m {
                  optional int96 at;
                  repeated int32 bare;
                  optional group twoLevels (LIST) { repeated int32 array; }
                  required group tuples (LIST) { repeated group t { required int32 x; optional binary label; } }
                  optional binary text (STRING);
                }""");
        ParquetProperties properties = ParquetProperties.builder()
                .withWriterVersion(version)
                .withPageRowCountLimit(700)
                .withDictionaryPageSize(4096)
                .build();
        ColumnChunkPageWriteStore pages = new ColumnChunkPageWriteStore(
                Codecs.compressor(ParquetWriteOptions.Codec.SNAPPY), schema, properties.getAllocator(), 64, true);
        ColumnWriteStore columns = properties.newColumnWriteStore(schema, pages);
        RecordConsumer consumer = new ColumnIOFactory().getColumnIO(schema).getRecordWriter(columns);
        List<Legacy> expected = new ArrayList<>();
        for (int i = 0; i < 2000; i++) {
            Group row = new SimpleGroup(schema).append("at", new NanoTime(2_440_587, i));
            Group tuples = row.addGroup("tuples");
            String text = i < 1000 ? null : "text " + (i < 1500 ? i % 2 : i);
            if (i >= 1000) {
                row.append("bare", i)
                        .append("bare", -i)
                        .append("text", text)
                        .addGroup("twoLevels")
                        .append("array", i);
                tuples.addGroup("t").append("x", i);
            }
            new GroupWriter(consumer, schema).write(row);
            Instant at = Instant.parse("1969-12-31T00:00:00Z").plusNanos(i);
            expected.add(
                    i < 1000
                            ? new Legacy(at, List.of(), null, List.of(), null)
                            : new Legacy(at, List.of(i, -i), List.of(i), List.of(new Point(i, null)), text));
        }
        consumer.flush();
        columns.flush();
        Path file = directory.resolve("legacy.parquet");
        ParquetFileWriter writer = new ParquetFileWriter(
                new LocalOutputFile(file), schema, ParquetFileWriter.Mode.CREATE, 0, 0, 64, 64, true);
        writer.start();
        writer.startBlock(expected.size());
        pages.flushToFileWriter(writer);
        writer.endBlock();
        writer.end(Map.of());

        assertThat(cluster.read(Parquet.source(file, Legacy.class)).collect()).isEqualTo(expected);
    }

    record Moment(Instant at) {}

    @Test
    void valueThatDoesNotFitNamesTheRowAndTheColumn() throws Exception {
        Path late = written("SELECT nullif(i, 4999) x, '' AS label FROM range(6000) t(i)", "ROW_GROUP_SIZE 2048");

        assertThatThrownBy(
                        () -> cluster.read(Parquet.source(late, Point.class), 3).count())
                .hasMessageContainingAll(late + ", row 5000, column \"x\"", "Optional<Integer>");
        assertThatThrownBy(() -> read("SELECT 3000000000 x, '' AS label", Point.class))
                .hasMessageContainingAll("row 1", "declare the field as long");
        assertThatThrownBy(() -> read("SELECT 1234567890123456789::DOUBLE id", Id.class))
                .hasMessageContaining("last digits");
        assertThatThrownBy(() -> read("SELECT 0.5::DOUBLE x, '' AS label", Point.class))
                .hasMessageContaining("not a whole number");
        assertThatThrownBy(() -> read("SELECT 1 x, '\\xFF'::BLOB AS label", Point.class))
                .hasMessageContaining("not UTF-8");
        assertThatThrownBy(() -> read("SELECT '1' x, '' AS label", Point.class))
                .hasMessageContainingAll("column \"x\"", "it holds text");
        assertThatThrownBy(() -> read("SELECT [1] x, '' AS label", Point.class)).hasMessageContaining("it holds lists");
        assertThatThrownBy(() -> read("SELECT TIMESTAMP '2024-01-01' AS at", Moment.class))
                .hasMessageContainingAll("without a time zone", "LocalDateTime");
    }

    @Test
    void missingColumnIsNullOnlyWhenAskedFor() throws Exception {
        ParquetSource<Point> noLabel = Parquet.source(written("SELECT 1 x, 2 y", ""), Point.class);
        ParquetSource<Point> noNumber = Parquet.source(written("SELECT '' AS label", ""), Point.class);

        assertThatThrownBy(() -> cluster.read(noLabel).count())
                .hasMessageContainingAll("no column \"label\"", "\"x\", \"y\"", "missingAsNull()");
        assertThat(cluster.read(noLabel.missingAsNull()).collect()).containsExactly(new Point(1, null));
        assertThatThrownBy(() -> cluster.read(noNumber.missingAsNull()).count()).hasMessageContaining("boxed type");
    }

    record Id(long id) {}

    @Test
    void onlyTheRecordsColumnsAreRead() throws Exception {
        Path file = written(Row.QUERY, "");
        String chunk = " FROM parquet_metadata('" + file + "') WHERE path_in_schema = 'name'";
        try (RandomAccessFile damaged = new RandomAccessFile(file.toFile(), "rw")) {
            damaged.seek(
                    Long.parseLong(duckDb("SELECT data_page_offset" + chunk).get(0)));
            damaged.write(new byte[1000]);
        }

        assertThat(cluster.read(Parquet.source(file, Id.class)).map(Id::id).reduce(Long::sum))
                .isEqualTo(5999L * 3000);
        assertThatThrownBy(() -> cluster.read(Parquet.source(file, Row.class)).count())
                .hasMessageContainingAll(file.toString(), "damaged");
    }

    @Test
    void anyDamagedByteOfAWrittenFileFailsOrChangesNothing() throws Exception {
        List<Point> points = List.of(new Point(1, "a"), new Point(2, null), new Point(3, "a"));
        cluster.parallelize(points, 1).write(Parquet.sink(directory.resolve("out"), Point.class));
        byte[] sound = Files.readAllBytes(directory.resolve("out/part-00000.parquet"));

        for (int at = 0; at < sound.length; at++) {
            byte[] bytes = sound.clone();
            bytes[at] ^= (byte) (1 << (at % Byte.SIZE));
            Path file = Files.write(directory.resolve(at + ".parquet"), bytes);
            List<Point> read;
            try {
                read = cluster.read(Parquet.source(file, Point.class)).collect();
            } catch (DispatcheryException e) {
                assertThat(e).hasMessageContaining(file.toString());
                continue;
            }
            assertThat(read).as("byte %d of %d", at, sound.length).isEqualTo(points);
        }
    }

    @Test
    void fileThatIsCutShortOrNotParquetIsNamedAsSuch() throws Exception {
        Path cut = written("SELECT 1 id", "");
        Files.write(cut, Arrays.copyOf(Files.readAllBytes(cut), 30));
        Path text = Files.writeString(directory.resolve("ids.csv"), "id\n1\n");

        assertThatThrownBy(() -> cluster.read(Parquet.source(cut, Id.class)).count())
                .hasMessageContaining("cut short");
        assertThatThrownBy(() -> cluster.read(Parquet.source(text, Id.class)).count())
                .hasMessageContaining("not a Parquet file");
    }

    record Payment(BigDecimal amount, Instant at) {}

    private List<Payment> roundTrip(Payment payment, ParquetWriteOptions options) throws IOException {
        Path output = Files.createTempDirectory(directory, "out");
        cluster.parallelize(List.of(payment), 2).write(Parquet.sink(output, Payment.class, options));
        return cluster.read(Parquet.source(output, Payment.class)).collect();
    }

    @Test
    void sinkRoundsNothing() throws IOException {
        ParquetWriteOptions cents = ParquetWriteOptions.defaults().decimals(6, 2);
        Payment fine = new Payment(new BigDecimal("-9999.99"), Instant.ofEpochSecond(-1, 1));

        assertThat(roundTrip(fine, cents.nanoseconds())).containsExactly(fine);
        assertThatThrownBy(() -> roundTrip(fine, cents)).hasMessageContainingAll("field \"at\"", "nanoseconds()");
        assertThatThrownBy(() -> roundTrip(new Payment(null, Instant.MAX.minusNanos(999)), cents))
                .hasMessageContaining("beyond the years");
        for (String amount : List.of("0.001", "10000")) {
            assertThatThrownBy(() -> roundTrip(new Payment(new BigDecimal(amount), null), cents))
                    .hasMessageContainingAll("field \"amount\"", "decimals(precision, scale)");
        }
    }

    @Test
    void noHadoopClassIsNeeded() {
        assertThatThrownBy(() -> Class.forName("org.apache.hadoop.conf.Configuration"))
                .isInstanceOf(ClassNotFoundException.class);
    }

    record Day(LocalDate day) {}

    record Clock(LocalTime at) {}

    @Test
    void oldValuesInSparksLegacyCalendarAreRefused() throws Exception {
        for (String marker : List.of("'org.apache.spark.legacyDateTime': ''", "'org.apache.spark.version': '2.4.8'")) {
            String options = "KV_METADATA {" + marker + "}";
            Path old = written("SELECT DATE '1500-01-01' AS day, TIMESTAMPTZ '1899-12-31 00:00:00+00' AS at", options);
            Path recent = written("SELECT DATE '1582-10-15' AS day", options);

            assertThatThrownBy(
                            () -> cluster.read(Parquet.source(old, Day.class)).count())
                    .hasMessageContaining("legacy calendar");
            assertThatThrownBy(() ->
                            cluster.read(Parquet.source(old, Moment.class)).count())
                    .hasMessageContaining("legacy calendar");
            assertThat(cluster.read(Parquet.source(recent, Day.class)).collect())
                    .containsExactly(new Day(LocalDate.of(1582, 10, 15)));
        }
        assertThat(read("SELECT DATE '1500-01-01' AS day", Day.class))
                .containsExactly(new Day(LocalDate.of(1500, 1, 1)));
    }

    @Test
    void timeThatJavaCannotHoldIsNamed() {
        assertThatThrownBy(() -> read("SELECT 'infinity'::DATE AS day", Day.class))
                .hasMessageContaining("infinity");
        assertThatThrownBy(() -> read("SELECT '-infinity'::TIMESTAMPTZ AS at", Moment.class))
                .hasMessageContaining("-infinity");
        assertThatThrownBy(() -> read("SELECT TIME '24:00:00' AS at", Clock.class))
                .hasMessageContaining("it is 24:00:00");
    }

    record Days(List<Day> days) {}

    @Test
    void structOrFileWithNoneOfTheFieldsIsReadAsNullsWhenAskedFor() throws Exception {
        Path file = written("FROM (VALUES ([{b: [1, 2]}, NULL, {b: []}, {b: NULL}]), (NULL), ([])) t(days)", "");
        Day none = new Day(null);

        assertThat(cluster.read(Parquet.source(file, Days.class).missingAsNull())
                        .collect())
                .map(Days::days)
                .containsExactly(Arrays.asList(none, null, none, none), null, List.of());
        assertThat(cluster.read(Parquet.source(file, Day.class).missingAsNull()).collect())
                .containsExactly(none, none, none);
    }

    @Test
    void columnThatAFileLacksComesFromItsDirectories() throws Exception {
        duckDb("COPY (FROM (VALUES (1, 'é/b c', 0), (2, NULL, 0)) t(x, label, other)) TO '" + directory.resolve("hive")
                + "' (FORMAT parquet, PARTITION_BY (x, label))");

        assertThat(cluster.read(Parquet.source(directory, Point.class)).collect())
                .containsExactly(new Point(1, "é/b c"), new Point(2, null));
    }

    @Test
    void columnOfTheNullTypeFitsAnyField() throws Exception {
        assertThat(read("SELECT NULL AS days", Days.class)).containsExactly(new Days(null));
    }
}
