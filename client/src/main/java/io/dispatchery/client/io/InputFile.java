package io.dispatchery.client.io;

import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.SeekableByteChannel;

/**
 * One version of a file. Passing errors are retried behind it, and the task fails if the file changes. What it opens is
 * unbuffered, has a position of its own, and is closed for the format when the split ends.
 */
public interface InputFile {
    /** The file's absolute path, or its URI if it is not on the default file system. */
    String name();

    /** How many bytes are stored, which for a compressed file is not the length of the content. */
    long size();

    /** The content from this offset to its end, decompressed if the file is compressed. */
    InputStream open(long offset) throws IOException;

    /** Random access to the content. A compressed file is refused. */
    SeekableByteChannel channel() throws IOException;

    /**
     * The number, from 1, of the line that holds the byte at this offset, where lines end in the bytes LF, CRLF or CR.
     * It reads all that comes before, so it is meant for error messages.
     */
    default long lineAt(long offset) throws IOException {
        long line = 1;
        long at = 0;
        byte last = 0;
        byte[] buffer = new byte[64 << 10];
        try (InputStream content = open(0)) {
            for (int count; at <= offset && (count = content.read(buffer)) >= 0; ) {
                for (int i = 0; i < count && at <= offset; i++, at++) {
                    if (last == '\n' || (last == '\r' && buffer[i] != '\n')) {
                        line++;
                    }
                    last = buffer[i];
                }
            }
        }
        return at <= offset && (last == '\n' || last == '\r') ? line + 1 : line;
    }
}
