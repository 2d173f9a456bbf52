package io.dispatchery.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.DispatcheryException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.net.URI;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TextInputTest extends OnLocalCluster {
    private static final List<String> LINES =
            List.of("", "caf\u00e9 \uD83D\uDE00", "", "", "\uFEFFx", "a\u2028b", "end");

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

    private static byte[] gzip(byte[] bytes) throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream stream = new GZIPOutputStream(packed)) {
            stream.write(bytes);
        }
        return packed.toByteArray();
    }

    private List<String> read(Path file, Charset charset, int partitions) {
        return cluster.textFile(List.of(file), charset, partitions).collect();
    }

    private void assertLinesWhereverASplitFalls(byte[] bytes) throws IOException {
        Path file = file("plain.txt", bytes);
        for (int partitions : new int[] {1, 2, 3, 5, 8, bytes.length / 2, bytes.length}) {
            assertThat(read(file, UTF_8, partitions))
                    .as("%d partitions", partitions)
                    .isEqualTo(LINES);
        }
        assertThat(read(file("packed.gz", gzip(bytes)), UTF_8, 3)).isEqualTo(LINES);
    }

    @Test
    void everyEndingAndMarkGivesTheCleanLines() throws IOException {
        for (String ending : List.of("\n", "\r\n", "\r")) {
            for (String last : List.of("", ending)) {
                String text = String.join(ending, LINES) + last;
                assertLinesWhereverASplitFalls(text.getBytes(UTF_8));
                for (Charset marked : List.of(UTF_8, UTF_16LE, UTF_16BE, Charset.forName("UTF-32LE"))) {
                    assertLinesWhereverASplitFalls(("\uFEFF" + text).getBytes(marked));
                }
            }
        }
    }

    @Test
    void randomTextAcrossBuffersGivesTheLinesThatTheJdkFinds() throws IOException {
        Random random = new Random(7);
        List<String> pieces = List.of("\n", "\r", "\r\n", "a", "\u00e9", "\uD83D\uDE00");
        for (int round = 0; round < 10; round++) {
            StringBuilder text = new StringBuilder();
            for (int i = 0; i < 60_000; i++) {
                text.append(pieces.get(random.nextInt(pieces.size())).repeat(random.nextInt(20_000) == 0 ? 40_000 : 1));
            }

            assertThat(read(file("random.txt", text.toString()), UTF_8, 1 + 3 * round))
                    .isEqualTo(text.toString().lines().toList());
        }
    }

    @Test
    void largeFileIsReadInSplitsAndSmallOnesShareAPartition() throws IOException {
        for (int i = 0; i < 50; i++) {
            file("small/" + i, "line\n");
        }

        assertThat(cluster.textFile(file("large", "line\n".repeat(200_000))).partitions())
                .isEqualTo(2);
        assertThat(cluster.textFile(directory.resolve("small")).partitions()).isOne();
    }

    @Test
    void emptyFilesHaveNoLines() throws IOException {
        file("a", "");
        file("c.gz", gzip(new byte[0]));
        file("d", "\uFEFF");
        Files.createDirectory(directory.resolve("e"));

        assertThat(read(directory, UTF_8, 100)).isEmpty();
        assertThat(read(directory.resolve("e"), UTF_8, 1)).isEmpty();
    }

    @Test
    void directoriesAndGlobsGiveTheirFilesInOrder() throws IOException {
        file("b.txt", "b");
        file("a.log", "a");
        file(".hidden.txt", "hidden");
        file("with space/deep/c.txt", "c");

        assertThat(read(directory, UTF_8, 2)).containsExactly("a", "b", "c");
        assertThat(read(directory.resolve("*.{txt,log}"), UTF_8, 2)).containsExactly("a", "b");
        assertThat(read(directory.resolve("**/*.txt"), UTF_8, 2)).containsExactly("b", "c");
        assertThat(read(directory.resolve("w*/d??p"), UTF_8, 2)).containsExactly("c");
    }

    @Test
    void pathThatExistsIsNeverAGlob() throws IOException {
        file("a.txt", "matched");
        file("[x]/y.txt", "under a literal");

        assertThat(read(file("[a].txt", "literal"), UTF_8, 1)).containsExactly("literal");
        assertThat(read(directory.resolve("[x]/*.txt"), UTF_8, 1)).containsExactly("under a literal");
    }

    @Test
    void accentInAPathWorksInAnyLocale() throws IOException {
        Files.writeString(Path.of(URI.create(directory.toUri() + "caf%C3%A9")), "found");

        assertThat(read(directory, UTF_8, 1)).containsExactly("found");
    }

    @Test
    void missingInputIsRefusedAtTheCall() throws IOException {
        Files.createSymbolicLink(directory.resolve("loop"), directory);

        assertThatThrownBy(() -> cluster.textFile(directory.resolve("absent")))
                .isInstanceOf(DispatcheryException.class)
                .hasMessageContaining("absent: no such file");
        assertThatThrownBy(() -> cluster.textFile(directory.resolve("*.csv"))).hasMessageContaining("*.csv");
        assertThatThrownBy(() -> cluster.textFile(directory.resolve("[a"))).hasMessageContaining("valid glob");
        assertThatThrownBy(() -> cluster.textFile(directory)).hasMessageContaining("links to a directory");
    }

    @Test
    void badByteFailsWithItsFilePositionAndTheRemedy() throws IOException {
        Path file = file("latin.txt", "one\ncaf\u00e9\n".getBytes(ISO_8859_1));

        assertThatThrownBy(() -> read(file, UTF_8, 1))
                .hasMessageContainingAll(file.toString(), "at byte 7, in line 2", "textFile", "Charset")
                .hasMessageNotContaining("--encoding");
        assertThatThrownBy(() -> read(file, UTF_8, 9)).hasMessageContaining("at byte 7");
        assertThat(read(file, ISO_8859_1, 9)).containsExactly("one", "caf\u00e9");
    }

    @Test
    void characterCutOffByTheEndOfTheFileIsABadByte() throws IOException {
        Path file = file("cut.txt", new byte[] {'a', (byte) 0xC3});

        assertThatThrownBy(() -> read(file, UTF_8, 1)).hasMessageContaining("at byte 1");
    }

    @Test
    void functionCannotHideAFailedRead() throws IOException {
        Dataset<String> lines = cluster.textFile(file("bad.txt", new byte[] {'a', '\n', (byte) 0xFF}));

        assertThatThrownBy(() -> lines.mapPartitions(part -> {
                            try {
                                part.forEachRemaining(line -> {});
                                return List.of("whole").iterator();
                            } catch (RuntimeException e) {
                                return List.of("short").iterator();
                            }
                        })
                        .collect())
                .hasMessageContaining("not valid UTF-8");
    }

    @Test
    void damagedGzipIsAnErrorAndNotAShortAnswer() throws IOException {
        byte[] packed = gzip("line\n".repeat(1000).getBytes(UTF_8));
        Path cut = file("cut.gz", Arrays.copyOf(packed, packed.length - 5));
        Path plain = file("plain.gz", "not compressed");

        assertThatThrownBy(() -> read(cut, UTF_8, 1)).hasMessageContaining("cut.gz is not a sound gzip file");
        assertThatThrownBy(() -> read(plain, UTF_8, 1)).hasMessageContaining("plain.gz is not a sound gzip file");
    }

    @Test
    void fileThatShrankIsAnErrorAndNotAShortAnswer() throws IOException {
        Dataset<String> lines = cluster.textFile(file("log", "one\ntwo\n"));
        file("log", "one\n");

        assertThatThrownBy(lines::count).hasMessageContaining("shrank");
    }

    @Test
    void lineIsReadUpToTheLimitAndRefusedPastIt() throws IOException {
        Path file = directory.resolve("one line");
        try (RandomAccessFile zeros = new RandomAccessFile(file.toFile(), "rw")) {
            zeros.setLength(64 << 20);
            assertThat(cluster.textFile(file).map(String::length).collect()).containsExactly(64 << 20);

            for (long length : new long[] {(64 << 20) + 1, 1 << 30}) {
                zeros.setLength(length);
                assertThatThrownBy(() -> cluster.textFile(file).count()).hasMessageContaining("more than 64 MiB");
            }
        }
    }
}
