package io.dispatchery.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.client.io.FilePaths;
import io.dispatchery.client.io.FileSplit;
import io.dispatchery.client.io.RecordReader;
import io.dispatchery.client.io.ScanningFormat;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.channels.SeekableByteChannel;
import java.nio.charset.Charset;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FileSourceTest extends OnLocalCluster {
    @TempDir
    Path directory;

    private Path file(String name, byte[] bytes) throws IOException {
        Path file = directory.resolve(name);
        Files.createDirectories(file.getParent());
        return Files.write(file, bytes);
    }

    private Path file(String name, String text) throws IOException {
        return file(name, text.getBytes(UTF_8));
    }

    private static byte[] gzip(byte[]... members) throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        for (byte[] member : members) {
            try (OutputStream stream = new GZIPOutputStream(packed)) {
                stream.write(member);
            }
        }
        return packed.toByteArray();
    }

    @Test
    void damagedOrCutLaterGzipMemberIsAnError() throws IOException {
        byte[] member = "line\n".repeat(1000).getBytes(UTF_8);
        byte[] packed = gzip(member, member, member);
        int second = packed.length / 3;
        assertThat(cluster.textFile(file("whole.gz", packed)).count()).isEqualTo(3000);

        Path cut = file("cut.gz", Arrays.copyOf(packed, second + 5));
        packed[second] = 0;
        for (Path file : List.of(cut, file("damaged.gz", packed))) {
            assertThatThrownBy(() -> cluster.textFile(file).count())
                    .hasMessageContaining(file + " is not a sound gzip file");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"grows", "is replaced", "is rewritten with its old time"})
    void fileThatChangesDuringAJobFailsIt(String how) throws IOException {
        Path file = file("log", "old\n".repeat(50_000));
        Path next = file("next", "new\n".repeat(50_000));
        String name = file.toString();
        String nextName = next.toString();
        Files.setLastModifiedTime(file, FileTime.fromMillis(0));

        for (int partitions : new int[] {1, 4}) {
            Dataset<String> lines = cluster.textFile(List.of(file), UTF_8, partitions)
                    .mapPartitionsWithIndex((index, rest) -> {
                        rest.next();
                        if (index == 0) {
                            change(Path.of(name), Path.of(nextName), how);
                        }
                        return rest;
                    });

            assertThatThrownBy(lines::count).hasMessageContainingAll(name, "after it was listed");
        }
    }

    private static void change(Path file, Path next, String how) throws IOException {
        Object before = Files.getAttribute(file, "unix:ctime");
        // The file system's clock moves in steps.
        while (before.equals(Files.getAttribute(file, "unix:ctime"))) {
            switch (how) {
                case "grows" -> Files.writeString(file, "new\n", StandardOpenOption.APPEND);
                case "is replaced" ->
                    Files.move(Files.copy(next, file.resolveSibling("copy")), file, StandardCopyOption.ATOMIC_MOVE);
                default ->
                    Files.setLastModifiedTime(
                            Files.write(file, Files.readAllBytes(next), StandardOpenOption.WRITE),
                            FileTime.fromMillis(0));
            }
        }
    }

    @Test
    void bookkeepingIsSkippedAndOtherNamesWithAnUnderscoreAreData() throws IOException {
        for (String name : List.of(
                "_SUCCESS",
                "_temporary/0/part-0",
                "_committed_17",
                "_started_17",
                "_metadata",
                "day=1/_SUCCESS",
                "day=1_$folder$",
                "part-1._COPYING_")) {
            file(name, "bookkeeping");
        }
        for (String name : List.of("_2024.txt", "_SUCCESSORS", "_drafts/a", "_started_jobs.csv", "part-0")) {
            file(name, name);
        }

        for (Path path : List.of(directory, directory.resolve("*"), directory.resolve("**/*"))) {
            assertThat(cluster.textFile(path).collect())
                    .containsExactly("_2024.txt", "_SUCCESSORS", "_drafts/a", "_started_jobs.csv", "part-0");
        }
        assertThat(cluster.textFile(directory.resolve("_SUCCESS")).collect()).containsExactly("bookkeeping");
    }

    @ParameterizedTest
    @CsvSource({
        "a, 425a6839314159265359, is compressed with bzip2; add the module io.dispatchery:dispatchery-format-compression",
        "a, fd377a585a000004, is compressed with xz; add the module",
        "a.gz, 28b52ffd0458, is compressed with zstd; add the module",
        "a, 04224d186440, is compressed with lz4",
        "a, 504b03041400, is a zip archive",
        "a, 377abcaf271c, is a 7z archive",
        "a, 504152311504, is a Parquet file",
        "a.snappy, 0000001200, 'is, by its name, compressed with snappy'"
    })
    void packedFileIsNamedForWhatItIsInAnyCharset(String name, String start, String message) throws IOException {
        Path file = file(name, Arrays.copyOf(HexFormat.of().parseHex(start), 40));

        for (Charset charset : List.of(UTF_8, ISO_8859_1)) {
            assertThatThrownBy(() -> cluster.textFile(List.of(file), charset, 3).count())
                    .hasMessageContaining(file + " " + message);
        }
    }

    @Test
    void tarArchiveIsRefusedCompressedOrNot() throws IOException {
        byte[] tar = new byte[2048];
        tar[0] = 'a';
        System.arraycopy("000541\0 ".getBytes(UTF_8), 0, tar, 148, 8);

        for (Path file : List.of(file("a.tar", tar), file("a.tar.gz", gzip(tar)), file("a.tgz", gzip(tar)))) {
            assertThatThrownBy(() -> cluster.textFile(file).count()).hasMessageContaining(file + " is a tar archive");
        }
    }

    @Test
    void gzipIsKnownByItsContent() throws IOException {
        Path file = file("no extension", gzip("a\nb\n".getBytes(UTF_8)));

        assertThat(cluster.textFile(List.of(file), ISO_8859_1, 5).collect()).containsExactly("a", "b");
    }

    @Test
    void urlInALocalPathIsRefusedWithTheWayToNameIt() {
        for (Path path : List.of(Path.of("s3://bucket/x"), directory.resolve("s3://bucket/x"))) {
            assertThatThrownBy(() -> cluster.textFile(path)).hasMessageContaining("URI.create(\"s3://bucket/x\")");
            assertThatThrownBy(() -> cluster.range(1, 1).saveAsTextFile(path))
                    .hasMessageContaining("URI.create(\"s3://bucket/x\")");
        }
        assertThat(directory).isEmptyDirectory();
        assertThatThrownBy(() -> FilePaths.of(URI.create("nowhere://bucket/x")))
                .hasMessageContaining("no java.nio.file provider for nowhere");
    }

    @Test
    void compressedFilesArePackedByWhatTheyHold() throws IOException {
        byte[] packed = gzip("a line that packs well\n".repeat(1_560_000).getBytes(UTF_8));
        for (int i = 0; i < 8; i++) {
            file(i + ".gz", packed);
        }

        assertThat(cluster.textFile(directory).partitions()).isEqualTo(8);
    }

    @Test
    void linesAndWholeFilesComeWithTheirFiles() throws IOException {
        String a = file("a", "\uFEFFone\r\ntwo\n").toString();
        byte[] packed = gzip("three".getBytes(UTF_8));
        String b = file("b.gz", packed).toString();
        String c = file("c", "").toString();

        assertThat(cluster.read(TextFiles.source(directory).withFileNames(), 9).collect())
                .containsExactly(new Pair<>(a, "one"), new Pair<>(a, "two"), new Pair<>(b, "three"));
        assertThat(cluster.read(TextFiles.wholeFiles(directory), 9).collect())
                .containsExactly(new Pair<>(a, "one\r\ntwo\n"), new Pair<>(b, "three"), new Pair<>(c, ""));
        assertThat(cluster.read(TextFiles.binaryFiles(Path.of(b)))
                        .collect()
                        .get(0)
                        .value())
                .isEqualTo(packed);
    }

    @Test
    void wholeFileThatIsTooLargeOrNotTextIsRefused() throws IOException {
        Path large = directory.resolve("large");
        try (RandomAccessFile zeros = new RandomAccessFile(large.toFile(), "rw")) {
            zeros.setLength(2L << 30);
        }
        Path latin = file("latin", "caf\u00e9!".getBytes(ISO_8859_1));

        assertThatThrownBy(() -> cluster.read(TextFiles.wholeFiles(large)).count())
                .hasMessageContaining("the most that is read whole");
        assertThatThrownBy(() -> cluster.read(TextFiles.wholeFiles(latin)).count())
                .hasMessageContaining("not valid UTF-8 text at byte 3");
    }

    @Test
    void laterSplitKnowsTheLineOfItsError() throws IOException {
        Path file = file("latin", "a\r\nb\rc\n\nd\u00e9\n".getBytes(ISO_8859_1));

        for (int partitions = 1; partitions <= 11; partitions++) {
            Dataset<String> lines = cluster.textFile(List.of(file), UTF_8, partitions);
            assertThatThrownBy(lines::count).hasMessageContaining("at byte 9, in line 5");
        }
    }

    /** A record for each byte: the sum of the bytes before it in its file. */
    private record RunningSums() implements ScanningFormat<Integer, Integer> {
        @Override
        public Integer scan(FileSplit split) throws IOException {
            return new String(split.file().open(split.start()).readNBytes((int) (split.end() - split.start())), UTF_8)
                    .chars()
                    .sum();
        }

        @Override
        public Integer combine(Integer before, Integer next) {
            return before + next;
        }

        @Override
        public RecordReader<Integer> open(FileSplit split) throws IOException {
            return open(split, 0);
        }

        @Override
        public RecordReader<Integer> open(FileSplit split, Integer before) throws IOException {
            SeekableByteChannel channel = split.file().channel().position(split.start());
            AtomicInteger sum = new AtomicInteger(before);
            ByteBuffer one = ByteBuffer.allocate(1);
            return () -> channel.position() < split.end() && channel.read(one.clear()) > 0
                    ? sum.getAndAdd(one.get(0))
                    : null;
        }
    }

    @Test
    void eachSplitGetsTheScansOfThoseBeforeItInItsFile() throws IOException {
        file("a", new byte[] {1, 2, 3, 4, 5});
        file("b", new byte[] {10, 20, 30});

        for (int partitions = 1; partitions <= 8; partitions++) {
            assertThat(cluster.read(FileSource.of("sums", List.of(directory), new RunningSums()), partitions)
                            .collect())
                    .containsExactly(0, 1, 3, 6, 10, 0, 10, 30);
        }
    }

    @Test
    void zipFileIsWrittenAndRead() throws IOException {
        Path zip = directory.resolve("with space.zip");
        try (FileSystem files = FileSystems.newFileSystem(zip, Map.of("create", "true"))) {
            cluster.range(3, 2).write(TextFiles.sink(files.getPath("out")).partitionedBy("n", n -> n));
        }

        try (FileSystem files = FileSystems.newFileSystem(zip);
                Stream<Path> beside = Files.list(directory)) {
            assertThat(cluster.textFile(files.getPath("/out")).collect()).containsExactly("0", "1", "2");
            assertThat(cluster.textFile(files.getPath("out/n=[12]/*")).collect())
                    .containsExactly("1", "2");
            assertThat(beside).containsExactly(zip);
        }
    }

    @Test
    void damagedZipEntryIsAnError() throws IOException {
        Path zip = directory.resolve("a.zip");
        try (FileSystem files = FileSystems.newFileSystem(zip, Map.of("create", "true", "noCompression", "true"))) {
            Files.writeString(files.getPath("a"), "sound");
        }
        Files.writeString(zip, Files.readString(zip, ISO_8859_1).replace("sound", "wound"), ISO_8859_1);

        try (FileSystem files = FileSystems.newFileSystem(zip)) {
            assertThatThrownBy(() -> cluster.textFile(files.getPath("a")).count())
                    .hasMessageContaining("a.zip!/a is damaged");
        }
    }

    @Test
    void splitsOfUnknownSizeGetAPartitionEachUnlessFewerAreAskedFor() {
        Source<Integer> source = context -> IntStream.range(0, 5)
                .<Source.Split<Integer>>mapToObj(n -> task -> new ArrayDeque<>(List.of(n))::poll)
                .toList();

        assertThat(cluster.read(source).partitions()).isEqualTo(5);
        assertThat(cluster.read(source, 9).partitions()).isEqualTo(5);
        assertThat(cluster.read(source, 2).partitions()).isEqualTo(2);
        assertThat(cluster.read(source, 2).collect()).containsExactly(0, 1, 2, 3, 4);
    }

    @Test
    void inputThatItsWriterHasNotFinishedIsRefused() throws IOException {
        Path empty = file("empty.gz", "");
        file("spark/part-00000", "done");
        file("spark/_temporary/0/task_1/part-00001", "rest");

        assertThatThrownBy(() -> cluster.textFile(empty).count()).hasMessageContaining(empty + " has 0 bytes");
        for (String path : List.of("spark", "spark/part-*")) {
            assertThatThrownBy(() -> cluster.textFile(directory.resolve(path)))
                    .hasMessageContainingAll("unfinished", "_temporary");
        }
    }

    @Test
    void fileThatALinkAlsoLeadsToIsReadOnce() throws IOException {
        file("in/v1/a", "a");
        Files.createSymbolicLink(directory.resolve("in/latest"), Path.of("v1"));
        Files.createSymbolicLink(directory.resolve("in/v1/b"), Path.of("a"));
        Files.createSymbolicLink(directory.resolve("in/v1/c"), file("outside", "c"));
        Files.createSymbolicLink(directory.resolve("in/v1/d"), directory.resolve("outside"));

        assertThat(cluster.textFile(directory.resolve("in")).collect()).containsExactly("a", "c", "c");
        assertThat(cluster.textFile(directory.resolve("in/*/a")).collect()).containsExactly("a");
        assertThat(cluster.textFile(directory.resolve("in/latest")).collect()).containsExactly("a", "c", "c");
    }

    @Test
    void fileThatIsDeletedAfterTheListingIsNamedAsSuch() throws IOException {
        Path file = file("gone", "a");
        Dataset<String> lines = cluster.textFile(file);
        Files.delete(file);

        assertThatThrownBy(lines::count).hasMessageContainingAll(file.toString(), "deleted after it was listed");
    }
}
