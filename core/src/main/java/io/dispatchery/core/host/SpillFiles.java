package io.dispatchery.core.host;

import io.dispatchery.api.DispatcheryException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.Supplier;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Keeps arrays that a driver may need again off its heap. They share files that are deleted as soon as they are open, so
 * that no cleaner can take one and no crash can leave one. A file's space comes back once each array in it is freed, or
 * none is reachable. The files are no channels, which the interrupt of any one reader would close. Thread-safe.
 */
public final class SpillFiles implements AutoCloseable {
    private static final long FILE_BYTES = 64 << 20;

    private final Supplier<Path> directory;
    private final Set<SpillFile> open = Collections.newSetFromMap(new WeakHashMap<>());
    private @Nullable SpillFile current;
    private boolean warned;
    private boolean closed;

    /** Bytes that can be read any number of times, from any thread. The caller of {@link #get} must not change them. */
    public interface Kept extends Supplier<byte[]> {
        /** Call this at most once. */
        void free();
    }

    public SpillFiles(Supplier<Path> directory) {
        this.directory = directory;
    }

    /** Returns null if the disk does not take the bytes, which then have to stay on the heap. */
    public synchronized @Nullable Kept write(byte[] bytes, int offset, int length) {
        if (closed) {
            return null;
        }
        try {
            if (current == null || !current.hasRoom()) {
                current = new SpillFile(Files.createTempFile(directory.get(), "spill-", ""));
                open.add(current);
            }
            return current.append(bytes, offset, length);
        } catch (IOException | DispatcheryException e) {
            if (!warned) {
                warned = true;
                LoggerFactory.getLogger(SpillFiles.class)
                        .warn("broadcasts and old stages stay on the driver's heap; see the setting scratch.dir", e);
            }
            return null;
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        open.forEach(SpillFile::close);
    }

    private static int checksum(byte[] bytes, int offset, int length) {
        CRC32C sum = new CRC32C();
        sum.update(bytes, offset, length);
        return (int) sum.getValue();
    }

    /** The JDK closes the descriptor of one that is no longer reachable. */
    private static final class SpillFile {
        private final RandomAccessFile file;
        private long size;
        private int arrays;
        private boolean closed;

        SpillFile(Path path) throws IOException {
            file = new RandomAccessFile(path.toFile(), "rw");
            // A system that cannot delete an open file deletes it later, with its directory.
            var unused = path.toFile().delete();
        }

        synchronized boolean hasRoom() {
            return !closed && size < FILE_BYTES;
        }

        synchronized Kept append(byte[] bytes, int offset, int length) throws IOException {
            file.seek(size);
            file.write(bytes, offset, length);
            Extent extent = new Extent(this, size, length, checksum(bytes, offset, length));
            size += length;
            arrays++;
            return extent;
        }

        synchronized void read(long position, byte[] target) throws IOException {
            file.seek(position);
            file.readFully(target);
        }

        synchronized void freeOne() {
            if (--arrays == 0) {
                close();
            }
        }

        synchronized void close() {
            closed = true;
            try {
                file.close();
            } catch (IOException e) {
                // Nothing in the file is wanted any more.
            }
        }
    }

    private record Extent(SpillFile file, long position, int length, int sum) implements Kept {
        @Override
        public byte[] get() {
            byte[] bytes = new byte[length];
            try {
                file.read(position, bytes);
                if (checksum(bytes, 0, length) != sum) {
                    throw new IOException("its checksum has changed");
                }
            } catch (IOException e) {
                throw new DispatcheryException("the driver cannot read back what it spilled to scratch.dir: " + e, e);
            }
            return bytes;
        }

        @Override
        public void free() {
            file.freeOne();
        }
    }
}
