package io.dispatchery.format.compression;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.github.luben.zstd.ZstdOutputStream;
import com.google.auto.service.AutoService;
import io.dispatchery.client.io.Compression;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.regex.Pattern;

/** Files of one or more Zstandard frames. */
@AutoService(Compression.class)
public record Zstd() implements Compression {
    /** A frame of data, or one that is skipped, which parallel compressors start with. */
    private static final Pattern SIGNATURE = Pattern.compile("\\x28\\xB5\\x2F\\xFD|[\\x50-\\x5F]\\x2A\\x4D\\x18");

    @Override
    public String name() {
        return "zstd";
    }

    @Override
    public String extension() {
        return ".zst";
    }

    @Override
    public boolean matches(byte[] head) {
        return SIGNATURE.matcher(new String(head, ISO_8859_1)).lookingAt();
    }

    @Override
    public InputStream decompress(InputStream stored) throws IOException {
        return new ZstdInputStreamNoFinalizer(stored);
    }

    /** Without a checksum, a damaged frame could give other content and no error. */
    @Override
    public OutputStream compress(OutputStream stored) throws IOException {
        return new ZstdOutputStream(stored).setChecksum(true);
    }
}
