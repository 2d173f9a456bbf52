package io.dispatchery.format.compression;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.auto.service.AutoService;
import io.dispatchery.client.io.Compression;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.regex.Pattern;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorOutputStream;

/** Files of one or more bzip2 streams. */
@AutoService(Compression.class)
public record Bzip2() implements Compression {
    /** Text may start with the three letters too, so the signature of a block or of the end has to follow. */
    private static final Pattern SIGNATURE = Pattern.compile("BZh[1-9](1AY&SY|\\x17rE8P\\x90)");

    @Override
    public String name() {
        return "bzip2";
    }

    @Override
    public String extension() {
        return ".bz2";
    }

    @Override
    public boolean matches(byte[] head) {
        return SIGNATURE.matcher(new String(head, ISO_8859_1)).lookingAt();
    }

    @Override
    public InputStream decompress(InputStream stored) throws IOException {
        return new BZip2CompressorInputStream(new BufferedInputStream(stored, 64 << 10), true);
    }

    /** Each takes about 9 MB of heap. */
    @Override
    public int maxOpenFiles() {
        return 2;
    }

    @Override
    public OutputStream compress(OutputStream stored) throws IOException {
        return new BZip2CompressorOutputStream(new BufferedOutputStream(stored));
    }
}
