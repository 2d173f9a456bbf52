package io.dispatchery.api.bytes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Random;
import java.util.zip.CRC32;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipException;
import org.junit.jupiter.api.Test;

class GzipInputTest {
    private static final String TEXT = "a line of text\n";

    private static byte[] gzip(byte[]... members) throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        for (byte[] member : members) {
            try (OutputStream stream = new GZIPOutputStream(packed)) {
                stream.write(member);
            }
        }
        return packed.toByteArray();
    }

    private static byte[] read(byte[] packed) throws IOException {
        try (InputStream stream = new GzipInput(new ByteArrayInputStream(packed))) {
            return stream.readAllBytes();
        }
    }

    @Test
    void everyMemberIsReadWhereverTheBufferEnds() throws IOException {
        for (int size = 65_490; size < 65_520; size++) {
            byte[] noise = new byte[size];
            new Random(size).nextBytes(noise);

            assertThat(read(gzip(noise, new byte[0], new byte[3]))).isEqualTo(Arrays.copyOf(noise, size + 3));
        }
    }

    @Test
    void optionalPartsOfAHeaderAreSkipped() throws IOException {
        byte[] plain = gzip(TEXT.getBytes(UTF_8));
        ByteArrayOutputStream full = new ByteArrayOutputStream();
        full.write(HexFormat.of().parseHex("1f8b081e000000000003" + "02000000" + "6100" + "6200"));
        CRC32 checksum = new CRC32();
        checksum.update(full.toByteArray());
        full.write((int) checksum.getValue());
        full.write((int) checksum.getValue() >> 8);
        full.write(plain, 10, plain.length - 10);

        assertThat(read(full.toByteArray())).asString(UTF_8).isEqualTo(TEXT);
    }

    @Test
    void noCutAndNoDamagedByteGivesAnotherContent() throws IOException {
        byte[] packed = gzip(TEXT.getBytes(UTF_8), TEXT.getBytes(UTF_8));
        int second = packed.length / 2;

        for (int at = 0; at < packed.length; at++) {
            byte[] cut = Arrays.copyOf(packed, at);
            if (at != second) {
                assertThatThrownBy(() -> read(cut)).isInstanceOf(at < second ? EOFException.class : ZipException.class);
            }
            byte[] damaged = packed.clone();
            damaged[at] = (byte) ~damaged[at];
            boolean inTimeOrSystem = at % second >= 4 && at % second < 10;
            if (!inTimeOrSystem) {
                assertThatThrownBy(() -> read(damaged), "byte %d", at).isInstanceOf(IOException.class);
            }
        }
    }
}
