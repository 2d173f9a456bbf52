package io.dispatchery.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.client.io.FormatWriter;
import io.dispatchery.client.io.WriteFormat;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileSinkTest extends OnLocalCluster {
    private static final AtomicInteger OPEN = new AtomicInteger();
    private static final AtomicInteger MOST_OPEN = new AtomicInteger();

    @TempDir
    Path directory;

    private List<String> names(Path parent) throws IOException {
        try (Stream<Path> paths = Files.list(parent)) {
            return paths.map(path -> path.getFileName().toString()).sorted().toList();
        }
    }

    @Test
    void compressedOutputIsGzipThatTheJdkReads() throws IOException {
        cluster.range(3, 1).write(TextFiles.sink(directory).compressed("gzip"));

        try (InputStream content = new GZIPInputStream(Files.newInputStream(directory.resolve("part-00000.gz")))) {
            assertThat(content).hasContent("0\n1\n2\n");
        }
    }

    @Test
    void missingCompressionIsRefusedBeforeAnythingIsWritten() {
        assertThatThrownBy(() ->
                        cluster.range(3, 1).write(TextFiles.sink(directory).compressed("zstd")))
                .hasMessageContainingAll("no compression named zstd", "dispatchery-format-compression");
        assertThat(directory).isEmptyDirectory();
    }

    @Test
    void everyKeyIsOneNameOfItsOwn() throws IOException {
        List<String> keys = Arrays.asList(
                "../../up", "a/b", "a%2Fb", "", "..", "caf\u00e9", "x\n\0", "null", null, "__HIVE_DEFAULT_PARTITION__");
        Path output = directory.resolve("out");

        cluster.range(keys.size(), 1)
                .write(TextFiles.<Long>sink(output).partitionedBy("k", n -> keys.get(n.intValue())));

        assertThat(names(directory)).containsExactly("out");
        assertThat(names(output))
                .hasSize(keys.size())
                .contains("k=..%2F..%2Fup", "k=a%2Fb", "k=a%252Fb", "k=", "k=..", "k=caf%C3%A9", "k=x%0A%00", "k=null");
        assertThat(output.resolve("k=__HIVE_DEFAULT_PARTITION__/part-00000")).hasContent("8");
        assertThat(cluster.textFile(output).count()).isEqualTo(keys.size());
    }

    @Test
    void keyOrColumnThatCannotBeANameIsRefused() {
        FileSink<Long> sink = TextFiles.sink(directory);

        assertThatThrownBy(() -> sink.partitionedBy("../a", n -> n)).hasMessageContaining("cannot name directories");
        assertThatThrownBy(() -> cluster.range(1, 1).write(sink.partitionedBy("k", n -> "x".repeat(254))))
                .hasMessageContaining("use a shorter key");
        assertThat(directory).isEmptyDirectory();
    }

    /** Lines, with a count of the files that are open. */
    private record Counted() implements WriteFormat<Long> {
        @Override
        public String extension() {
            return ".txt";
        }

        @Override
        public int maxOpenFiles() {
            return 3;
        }

        @Override
        public FormatWriter<Long> open(OutputStream stream) {
            MOST_OPEN.accumulateAndGet(OPEN.incrementAndGet(), Math::max);
            return new FormatWriter<>() {
                @Override
                public void write(Long record) throws IOException {
                    stream.write((record + "\n").getBytes(UTF_8));
                }

                @Override
                public void finish() {
                    OPEN.decrementAndGet();
                }
            };
        }
    }

    @Test
    void manyMixedKeysGetOneFileEachInOrderWithFewOpenAtOnce() throws IOException {
        cluster.range(2000, 1)
                .write(FileSink.of("counted", directory, new Counted())
                        .partitionedBy("a", n -> n % 2)
                        .partitionedBy("b", n -> n % 500));

        assertThat(MOST_OPEN).hasValue(3);
        for (int key = 0; key < 500; key++) {
            Path files = directory.resolve("a=" + key % 2 + "/b=" + key);
            assertThat(names(files)).containsExactly("part-00000.txt");
            assertThat(Files.readAllLines(files.resolve("part-00000.txt")))
                    .map(Integer::valueOf)
                    .containsExactly(key, key + 500, key + 1000, key + 1500);
        }
    }

    @Test
    void replacingJobMayReadWhatItReplaces() throws IOException {
        cluster.range(4, 4).write(TextFiles.sink(directory).partitionedBy("n", n -> n));
        Files.createFile(directory.resolve("_SUCCESS"));
        Files.createFile(
                Files.createDirectories(directory.resolve("_temporary/0")).resolve("x"));

        for (int round = 0; round < 2; round++) {
            cluster.textFile(directory)
                    .map(line -> line + "!")
                    .write(TextFiles.sink(directory).replacing());
        }

        assertThat(cluster.textFile(directory).collect()).containsExactly("0!!", "1!!", "2!!", "3!!");
        assertThat(names(directory)).singleElement().asString().startsWith("part-");
    }

    @Test
    void replacingJobThatFailsKeepsTheOldOutput() throws IOException {
        cluster.range(2, 1).saveAsTextFile(directory);

        assertThatThrownBy(() -> cluster.range(2, 2)
                        .map(n -> 1 / n)
                        .write(TextFiles.sink(directory).replacing()))
                .hasCauseInstanceOf(ArithmeticException.class);
        assertThat(names(directory)).containsExactly("part-00000");
        assertThat(directory.resolve("part-00000")).hasContent("0\n1\n");
    }

    @Test
    void replacingNeverDeletesWhatNoJobWrote() throws IOException {
        for (String name : List.of(
                "thesis.txt",
                "day=1/notes",
                "photos/part-1",
                ".git/config",
                "part-list.xlsx",
                "part-10234.pdf",
                "part-00000.csv.bak",
                "part-2024-prices.csv",
                "_started_jobs.csv",
                "_SUCCESS.txt",
                ".thesis.crc",
                "thesis._COPYING_",
                "_logs/app.log",
                "_metadata/notes",
                "_temporary_notes/a")) {
            Path output = Files.createTempDirectory(directory, "out");
            Path precious = output.resolve(name);
            Files.createDirectories(precious.getParent());
            Files.writeString(precious, "keep");

            assertThatThrownBy(() ->
                            cluster.range(1, 1).write(TextFiles.sink(output).replacing()))
                    .hasMessageContaining("is not a job's output");
            assertThat(precious).hasContent("keep");
        }
    }

    @Test
    void journalThatNamesAFileElsewhereDeletesNothing() throws IOException {
        Path precious = Files.writeString(directory.resolve("precious"), "keep");
        Path output = Files.createDirectory(directory.resolve("out"));
        Files.writeString(output.resolve("_dispatchery_adding"), "1\nis the first output\n../precious\n");

        assertThatThrownBy(() -> cluster.range(1, 1).saveAsTextFile(output))
                .hasMessageContaining("outside its directory");
        assertThat(precious).hasContent("keep");
    }

    @Test
    void replacingTakesTheOutputOfSparkAndHadoop() throws IOException {
        String job = "3f2b8c1e-0a4d-4e5f-9b6a-7c8d9e0f1a2b";
        for (String name : List.of(
                "part-r-00000",
                "part-m-00001.deflate",
                "._SUCCESS.crc",
                "_started_17",
                "_committed_17",
                "part-00000-" + job + "-c000.snappy.parquet",
                ".part-00000-" + job + "-c000.snappy.parquet.crc",
                "part-00001-" + job + "_00003.c000.csv.gz",
                "part-00002-tid-17-" + job + "-12-1-c000.json")) {
            Files.createFile(directory.resolve(name));
        }

        cluster.range(1, 1).write(TextFiles.sink(directory).replacing());

        assertThat(names(directory)).singleElement().asString().matches("part-\\p{XDigit}{8}-00000");
    }

    @Test
    void tableWithALogIsNeitherReplacedNorReadAsADirectory() throws IOException {
        for (String log : List.of("_delta_log", "_spark_metadata")) {
            Path table = Files.createTempDirectory(directory, "table");
            Path entry =
                    Files.writeString(Files.createDirectory(table.resolve(log)).resolve("0"), "log");
            Path day = Files.createDirectory(table.resolve("day=1"));
            Files.writeString(day.resolve("part-00000"), "row");

            for (Path path : List.of(table, day)) {
                assertThatThrownBy(() ->
                                cluster.range(1, 1).write(TextFiles.sink(path).replacing()))
                        .hasMessageContainingAll(log, "history");
                assertThatThrownBy(() -> cluster.textFile(path)).hasMessageContainingAll(log, "retired", "glob");
            }
            assertThat(entry).hasContent("log");
            assertThat(cluster.textFile(table.resolve("**/part-*")).collect()).containsExactly("row");
        }
    }

    @Test
    void keyThatLooksLikeBookkeepingIsReadBack() {
        List<String> keys = List.of("a", "b._COPYING_", "c_$folder$");

        cluster.parallelize(keys, 1).write(TextFiles.<String>sink(directory).partitionedBy("k", key -> key));

        assertThat(cluster.textFile(directory).collect()).isEqualTo(keys);
    }

    @Test
    void keyWhoseTextIsAnAddressIsRefused() {
        FileSink<Long> sink = TextFiles.sink(directory);

        for (FileSink<Long> keyed : List.of(
                sink.partitionedBy("k", n -> new byte[] {1}),
                sink.partitionedBy("k", n -> new Object()),
                sink.partitionedBy("k", n -> List.of(new int[1])))) {
            assertThatThrownBy(() -> cluster.range(2, 1).write(keyed)).hasMessageContaining("does not show its value");
        }
    }
}
