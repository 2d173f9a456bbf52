package io.dispatchery.core.code;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.core.code.CodeMessage.ListedFile;
import io.dispatchery.core.code.CodeMessage.Root;
import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.util.List;

/** A jar or a directory that the driver serves. Files are read in ways that an interrupt does not end. */
sealed interface ServedRoot extends Closeable permits ServedJar, ServedDirectory {
    Root description();

    boolean has(String path) throws IOException;

    List<ListedFile> list(String path) throws IOException;

    /** One chunk of a file that {@link #list} gave. */
    byte[] read(String path, long offset) throws IOException;

    static byte[] chunk(RandomAccessFile file, long offset) throws IOException {
        byte[] chunk = new byte[(int) Math.max(0, Math.min(CodeMessage.CHUNK_BYTES, file.length() - offset))];
        file.seek(offset);
        file.readFully(chunk);
        return chunk;
    }

    static DispatcheryException changed(String location) {
        return new DispatcheryException(location + " changed on the driver while a class loader was using it;"
                + " deploy a new build as a new file, with a new class loader");
    }
}
