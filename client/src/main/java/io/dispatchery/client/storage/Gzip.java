package io.dispatchery.client.storage;

import io.dispatchery.api.bytes.GzipInput;
import io.dispatchery.client.io.Compression;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.zip.GZIPOutputStream;

/** The compression that needs no module. */
record Gzip() implements Compression {
    @Override
    public String name() {
        return "gzip";
    }

    @Override
    public String extension() {
        return ".gz";
    }

    @Override
    public boolean matches(byte[] head) {
        return head.length > 1 && head[0] == 0x1F && head[1] == (byte) 0x8B;
    }

    @Override
    public InputStream decompress(InputStream stored) {
        return new GzipInput(stored);
    }

    @Override
    public OutputStream compress(OutputStream stored) throws IOException {
        return new GZIPOutputStream(stored, 32 << 10);
    }
}
