package example.etl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.client.Dataset;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.TextFiles;
import io.dispatchery.client.io.FilePaths;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.net.URI;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OnS3Test {
    private static final String EXPECTED = """
            WITH clicks AS (
              SELECT "user", epoch_us(time) AS at_us FROM read_json('%1$s/clicks/*.gz', format = 'newline_delimited',
                columns = {'user': 'BIGINT', 'time': 'TIMESTAMP'})),
            marked AS (
              SELECT *, coalesce(at_us - lag(at_us) OVER (PARTITION BY "user" ORDER BY at_us) > 1800000000, true) AS opens
              FROM clicks),
            numbered AS (SELECT *, sum(opens::INT) OVER (PARTITION BY "user" ORDER BY at_us) AS number FROM marked)
            SELECT "user", coalesce(country, 'unknown'), min(at_us), max(at_us), count(*), make_timestamp(min(at_us))::DATE
            FROM numbered LEFT JOIN read_csv('%1$s/users.csv') ON id = "user"
            GROUP BY "user", country, number ORDER BY 1, 3""";
    private static final String WRITTEN = """
            SELECT "user", country, epoch_us("start"), epoch_us("end"), clicks, day
            FROM read_parquet('%s/**/*', hive_partitioning = true) ORDER BY 1, 3""";

    private static S3Server server;

    @TempDir
    Path local;

    @BeforeAll
    static void startServer(@TempDir Path directory) throws Exception {
        server = new S3Server(directory);
    }

    @AfterAll
    static void stopServer() {
        server.close();
    }

    private static Dispatchery startCluster() {
        return Dispatchery.builder().backend("process").executors(2).cores(1).start();
    }

    @Test
    void sessionsAreThoseThatSqlFindsThoughAnExecutorIsKilled() throws Exception {
        URI bucket = server.newBucket("shop");
        Path root = FilePaths.of(bucket);
        writeInput();
        copy(local, root);
        List<String> expected = query(EXPECTED.formatted(local));
        assertTrue(expected.size() > 1000 && expected.stream().anyMatch(row -> row.contains("unknown")));
        File killed = local.resolve("killed").toFile();

        try (Dispatchery cluster = startCluster()) {
            Sessions.writeByDay(
                    Sessions.sessions(cluster, root).map(session -> {
                        // The executor has shuffle output by now, and Parquet files open.
                        if (session.user() == 250 && killed.createNewFile()) {
                            Runtime.getRuntime().halt(137);
                        }
                        return session;
                    }),
                    root.resolve("sessions"));
        }
        assertTrue(killed.exists());
        assertEquals(expected, query(WRITTEN.formatted(copy(root.resolve("sessions/"), local.resolve("first")))));

        Sessions.main(new String[] {bucket.toString()});
        assertEquals(expected, query(WRITTEN.formatted(copy(root.resolve("sessions/"), local.resolve("second")))));
    }

    @Test
    void fileLayerKeepsItsRules() throws Exception {
        Path root = FilePaths.of(server.newBucket("files"));
        List<String> lines = IntStream.range(0, 600_000).mapToObj(n -> "line " + n).toList();
        Path large = Files.write(root.resolve("in put/a b+c.txt"), lines);
        Files.writeString(root.resolve("in put/_SUCCESS"), "not data");

        try (Dispatchery cluster = startCluster()) {
            Dataset<String> read = cluster.read(TextFiles.source(root.resolve("in put")), 5);
            assertEquals(5, read.partitions());
            assertEquals(lines, read.collect());

            Path output = root.resolve("out");
            Dataset<String> keys = cluster.parallelize(List.of("../up", "a b", "caf\u00e9"), 2);
            keys.write(TextFiles.<String>sink(output).partitionedBy("key", key -> key).compressed("gzip"));
            assertEquals(List.of("../up", "a b", "caf\u00e9"), cluster.textFile(output).collect());
            assertFails("is not empty", () -> keys.saveAsTextFile(output));
            assertFails("by zero", () -> cluster.range(2, 2).map(n -> 1 / n).write(TextFiles.sink(output).replacing()));
            assertEquals(3, files(root.resolve("out/")).size());

            Files.writeString(large, "another version");
            assertFails("after it was listed", read::count);
            assertFails("no such file", () -> cluster.textFile(root.resolve("absent/")));
        }
    }

    private static void assertFails(String words, Runnable action) {
        String message = assertThrows(DispatcheryException.class, action::run).getMessage();
        assertTrue(message.contains(words), message);
    }

    /** Three days of clicks in no order, by 500 users of whom every tenth is not in the table. */
    private void writeInput() throws IOException {
        Random random = new Random(1);
        Files.createDirectory(local.resolve("clicks"));
        for (int file = 0; file < 4; file++) {
            OutputStream stored = Files.newOutputStream(local.resolve("clicks/" + file + ".jsonl.gz"));
            try (Writer text = new OutputStreamWriter(new GZIPOutputStream(stored), UTF_8)) {
                for (int i = 0; i < 20_000; i++) {
                    Instant time = Instant.parse("2024-02-28T00:00:00Z").plusSeconds(60L * random.nextInt(3 * 24 * 60));
                    text.write("{\"user\": " + random.nextInt(500) + ", \"time\": \"" + time + "\", \"page\": \"/\"}\n");
                }
            }
        }
        List<String> users = new ArrayList<>(List.of("id,country"));
        IntStream.range(0, 500)
                .filter(id -> id % 10 != 0)
                .forEach(id -> users.add(id + "," + List.of("Peru", "\"Korea, South\"", "C\u00f4te d'Ivoire").get(id % 3)));
        Files.write(local.resolve("users.csv"), users);
    }

    /** Every file under the directory, hidden ones too, by its relative name. */
    private static Map<String, Path> files(Path directory) throws IOException {
        int skipped = directory.toAbsolutePath().toString().replaceFirst("/$", "").length() + 1;
        try (Stream<Path> paths = Files.walk(directory)) {
            return paths.filter(Files::isRegularFile)
                    .collect(Collectors.toMap(path -> path.toAbsolutePath().toString().substring(skipped), path -> path));
        }
    }

    private static Path copy(Path from, Path to) throws IOException {
        for (Map.Entry<String, Path> file : files(from).entrySet()) {
            Path target = to.resolve(file.getKey());
            if (target.getFileSystem().equals(FileSystems.getDefault())) {
                Files.createDirectories(target.getParent());
            }
            Files.write(target, Files.readAllBytes(file.getValue()));
        }
        return to;
    }

    private static List<String> query(String sql) throws SQLException {
        Properties offline = new Properties();
        offline.setProperty("autoinstall_known_extensions", "false");
        offline.setProperty("autoload_known_extensions", "false");
        List<String> rows = new ArrayList<>();
        try (Connection duck = DriverManager.getConnection("jdbc:duckdb:", offline);
                ResultSet result = duck.createStatement().executeQuery(sql)) {
            while (result.next()) {
                List<String> cells = new ArrayList<>();
                for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                    cells.add(result.getString(column));
                }
                rows.add(String.join("|", cells));
            }
        }
        return rows;
    }
}
