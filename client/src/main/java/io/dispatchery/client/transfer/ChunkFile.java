package io.dispatchery.client.transfer;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.settings.StandardSettings;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.CRC32C;

/**
 * Checksummed chunks on the driver's disk. The file is deleted as soon as it is open, so that no cleaner can take it
 * and no crash can leave it, and the JDK closes it if it becomes unreachable. Thread-safe.
 */
final class ChunkFile implements AutoCloseable {
    private final Path directory;
    private final RandomAccessFile file;
    private long size;

    /** Where a chunk is. */
    record Chunk(long position, int length, int checksum) {}

    ChunkFile(Path directory) {
        this.directory = directory;
        try {
            Path path = Files.createTempFile(directory, "records-", "");
            file = new RandomAccessFile(path.toFile(), "rw");
            // A system that cannot delete an open file deletes it later, with its directory.
            var unused = path.toFile().delete();
        } catch (IOException e) {
            throw cannotWrite(e);
        }
    }

    synchronized Chunk append(byte[] bytes, int offset, int length) {
        try {
            file.seek(size);
            file.write(bytes, offset, length);
        } catch (IOException e) {
            throw cannotWrite(e);
        }
        size += length;
        return new Chunk(size - length, length, checksum(bytes, offset, length));
    }

    synchronized byte[] read(Chunk chunk) {
        byte[] bytes = new byte[chunk.length];
        try {
            file.seek(chunk.position);
            file.readFully(bytes);
            if (checksum(bytes, 0, bytes.length) != chunk.checksum) {
                throw new IOException("their checksum has changed");
            }
        } catch (IOException e) {
            throw new DispatcheryException(
                    "the driver cannot read back the records that it kept in " + directory + ": " + e.getMessage(), e);
        }
        return bytes;
    }

    @Override
    public synchronized void close() {
        try {
            file.close();
        } catch (IOException e) {
            // Nothing in the file is wanted any more.
        }
    }

    private DispatcheryException cannotWrite(IOException cause) {
        return new DispatcheryException(
                "the driver cannot write records to " + directory + " (" + cause.getMessage()
                        + "); free space there, or set " + StandardSettings.SCRATCH_DIRECTORY.key()
                        + " to a larger disk",
                cause);
    }

    private static int checksum(byte[] bytes, int offset, int length) {
        CRC32C sum = new CRC32C();
        sum.update(bytes, offset, length);
        return (int) sum.getValue();
    }
}
