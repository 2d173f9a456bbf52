package io.dispatchery.format.compression;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.TextFiles;
import io.dispatchery.client.io.Compression;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class CompressionTest {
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

    static List<Compression> all() {
        return List.of(new Bzip2(), new Xz(), new Zstd());
    }

    private static byte[] pack(Compression compression, String text) throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream stream = compression.compress(packed)) {
            stream.write(text.getBytes(UTF_8));
        }
        return packed.toByteArray();
    }

    private static String unpack(Compression compression, byte[] bytes) throws IOException {
        try (InputStream stream = compression.decompress(new ByteArrayInputStream(bytes))) {
            return new String(stream.readAllBytes(), UTF_8);
        }
    }

    /** Each file holds "one\n" and "two\n" in two members, as the command-line tool wrote them. */
    @ParameterizedTest
    @CsvSource({
        "a.bz2, QlpoOTFBWSZTWXgTwIIAAAHBAAAQAgGgACGaaDNNDLxdyRThQkHgTwIIQlpoOTFBWSZTWS63GtcAAAFBgAAQAACEgCAAIZpoM00HPF3JFOFCQLrca1w=",
        "a.xz, /Td6WFoAAATm1rRGAgAhARYAAAB0L+WjAQADb25lCgD1XLtWH8b9hgABHARvLJzBH7bzfQEAAAAABFla/Td6WFoAAATm1rRGAgAhARYAAAB0L+WjAQADdHdvCgBlBtb/xMD5OgABHARvLJzBH7bzfQEAAAAABFla",
        "a.zst, KLUv/QRYIQAAb25lCt8WaAkotS/9BFghAAB0d28KDy0E+Q=="
    })
    void fileOfTheUsualToolIsReadWhateverItsName(String name, String base64) throws IOException {
        byte[] bytes = Base64.getDecoder().decode(base64);
        Files.write(directory.resolve(name), bytes);
        Files.write(directory.resolve("no extension"), bytes);

        assertThat(cluster.textFile(directory).collect()).containsExactly("one", "two", "one", "two");
    }

    @ParameterizedTest
    @MethodSource("all")
    void outputIsCompressedAndReadBack(Compression compression) throws IOException {
        cluster.range(2, 3).write(TextFiles.sink(directory).compressed(compression.name()));

        byte[] stored = Files.readAllBytes(directory.resolve("part-00002" + compression.extension()));
        assertThat(compression.matches(stored)).isTrue();
        assertThat(unpack(compression, stored)).isEqualTo("1\n");
        assertThat(cluster.textFile(directory).collect()).containsExactly("0", "1");
    }

    @ParameterizedTest
    @MethodSource("all")
    void cutOrDamagedLaterMemberNeverReadsAsTheEnd(Compression compression) throws IOException {
        byte[] member = pack(compression, "a line of text\n");
        byte[] both = Arrays.copyOf(member, 2 * member.length);
        System.arraycopy(member, 0, both, member.length, member.length);

        for (int at = member.length + 1; at < both.length; at++) {
            byte[] cut = Arrays.copyOf(both, at);
            assertThatThrownBy(() -> unpack(compression, cut), "cut at %d", at).isInstanceOf(IOException.class);
        }
        both[member.length] ^= 1;
        Path file = Files.write(directory.resolve("damaged"), both);
        assertThatThrownBy(() -> cluster.textFile(file).count())
                .hasMessageContaining("damaged is not a sound " + compression.name() + " file");
    }

    @Test
    void textThatStartsLikeBzip2IsText() throws IOException {
        assertThat(cluster.textFile(Files.writeString(directory.resolve("a"), "BZh9 is text"))
                        .collect())
                .containsExactly("BZh9 is text");
    }
}
