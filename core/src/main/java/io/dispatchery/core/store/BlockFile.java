package io.dispatchery.core.store;

import com.google.common.primitives.Longs;
import io.dispatchery.api.block.BlockId;
import io.dispatchery.api.block.BlockStore;
import java.io.EOFException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A block in a file: its bytes, then their count, by which a cut file is known. Files are opened for each read, so a
 * block holds no descriptor, and never as channels, which an interrupt would close.
 */
record BlockFile(Path path, long size) implements BlockStore.Block {
    static final String SUFFIX = ".block";

    /** Keeps a run of zeros from passing for the count. */
    private static final long COUNT_MASK = 0x6B63_6F6C_622D_7944L;

    static String nameOf(BlockId id) {
        return id.stageId() + "_" + id.attemptId() + SUFFIX;
    }

    static BlockFile open(Path path) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "r")) {
            long size = file.length() - Long.BYTES;
            if (size >= 0) {
                file.seek(size);
                if ((file.readLong() ^ COUNT_MASK) == size) {
                    return new BlockFile(path, size);
                }
            }
            throw cutShort(path);
        }
    }

    @Override
    public void read(long position, byte[] target, int offset, int length) throws IOException {
        checkRange(position, length, size);
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "r")) {
            file.seek(position);
            file.readFully(target, offset, length);
        } catch (EOFException e) {
            throw cutShort(path);
        }
    }

    static void checkRange(long position, int length, long size) throws EOFException {
        if (position < 0 || length > size - position) {
            throw new EOFException("a block of " + size + " bytes has no " + length + " bytes at " + position);
        }
    }

    private static EOFException cutShort(Path path) {
        return new EOFException(path + " was cut short");
    }

    /** Writes a new file. Its failures name the directory, since the usual cause is a full disk. */
    static final class Appender {
        private final Path path;
        private final FileOutputStream out;
        private long size;

        Appender(Path path) throws IOException {
            this.path = path;
            try {
                out = new FileOutputStream(path.toFile());
            } catch (IOException e) {
                throw cannotWrite(path, e);
            }
        }

        void write(byte[] bytes, int offset, int length) throws IOException {
            try {
                out.write(bytes, offset, length);
            } catch (IOException e) {
                throw cannotWrite(path, e);
            }
            size += length;
        }

        BlockFile finish() throws IOException {
            try (out) {
                out.write(Longs.toByteArray(size ^ COUNT_MASK));
            } catch (IOException e) {
                throw cannotWrite(path, e);
            }
            return new BlockFile(path, size);
        }

        void discard() throws IOException {
            try {
                out.close();
            } finally {
                Files.deleteIfExists(path);
            }
        }

        private static IOException cannotWrite(Path path, IOException cause) {
            return new IOException(
                    "cannot write a block in the directory " + path.getParent() + ": " + cause.getMessage()
                            + "; free some space there, or choose another directory",
                    cause);
        }
    }
}
