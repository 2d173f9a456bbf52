package io.dispatchery.client.io;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.util.ServiceLoader;

/** A way to compress whole files. The driver finds these with {@link ServiceLoader}, and sends them to the executors. */
public interface Compression extends Serializable {
    /** What users call it, such as {@code gzip}. */
    String name();

    /** What the names of its files end in, such as {@code .gz}. */
    String extension();

    /** Whether a file that starts with these bytes has its signature. They are the first 512, or the whole file. */
    boolean matches(byte[] head);

    /** The content of all the stream's members. One that is damaged or cut must throw, and never look like the end. */
    InputStream decompress(InputStream stored) throws IOException;

    /** Closing the result finishes the compressed data and closes the stream. */
    OutputStream compress(OutputStream stored) throws IOException;

    /** How many files a task may compress at once when it splits its output by a key. Large buffers call for few. */
    default int maxOpenFiles() {
        return Integer.MAX_VALUE;
    }
}
