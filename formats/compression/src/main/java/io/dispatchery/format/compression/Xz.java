package io.dispatchery.format.compression;

import com.google.auto.service.AutoService;
import io.dispatchery.client.io.Compression;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import org.tukaani.xz.LZMA2Options;
import org.tukaani.xz.XZ;
import org.tukaani.xz.XZInputStream;
import org.tukaani.xz.XZOutputStream;

/** Files of one or more xz streams. */
@AutoService(Compression.class)
public record Xz() implements Compression {
    /** This level takes 9 MB of heap for each open file, and the usual level 6 takes 94 MB. */
    private static final int LEVEL = 1;

    @Override
    public String name() {
        return "xz";
    }

    @Override
    public String extension() {
        return ".xz";
    }

    @Override
    public boolean matches(byte[] head) {
        return Arrays.equals(Arrays.copyOf(head, XZ.HEADER_MAGIC.length), XZ.HEADER_MAGIC);
    }

    /** A file may ask for a dictionary of up to 4 GB, and is refused if that is more than half of the heap. */
    @Override
    public InputStream decompress(InputStream stored) throws IOException {
        int mostKibibytes =
                (int) Math.min(Integer.MAX_VALUE, Runtime.getRuntime().maxMemory() / 2 / 1024);
        return new XZInputStream(new BufferedInputStream(stored, 64 << 10), mostKibibytes);
    }

    /** Each takes about 9 MB of heap. */
    @Override
    public int maxOpenFiles() {
        return 2;
    }

    @Override
    public OutputStream compress(OutputStream stored) throws IOException {
        return new XZOutputStream(new BufferedOutputStream(stored), new LZMA2Options(LEVEL));
    }
}
