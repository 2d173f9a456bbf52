package io.dispatchery.core.code;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.dispatchery.core.code.CodeMessage.ListedFile;
import io.dispatchery.core.code.CodeMessage.Root;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.util.List;
import java.util.jar.JarFile;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;

/** A jar that is held open, as its loader holds it, so that a new file at its path does not take its place. */
final class ServedJar implements ServedRoot {
    private final Root description;
    private final File file;
    private final String stamp;
    private @Nullable Handles handles;
    private @Nullable ListedFile whole;

    private record Handles(JarFile entries, RandomAccessFile bytes) {}

    /**
     * Throws if the file is no jar.
     *
     * @param isCopy whether the driver has made the file, so that an executor should prefer an equal one of its own
     */
    ServedJar(long owner, int number, File file, boolean isCopy) throws IOException {
        this.stamp = FileIdentity.stamp(file);
        this.description = new Root(owner, number, true, file.getPath(), isCopy ? "a copy" : stamp);
        this.file = file;
        open();
    }

    @Override
    public Root description() {
        return description;
    }

    @Override
    public synchronized boolean has(String path) throws IOException {
        return path.isEmpty() || open().entries.getEntry(path) != null;
    }

    @Override
    public synchronized List<ListedFile> list(String path) throws IOException {
        if (whole == null) {
            RandomAccessFile bytes = open().bytes;
            Hasher hasher = Hashing.sha256().newHasher();
            for (long offset = 0; offset < bytes.length(); offset += CodeMessage.CHUNK_BYTES) {
                hasher.putBytes(ServedRoot.chunk(bytes, offset));
            }
            whole = new ListedFile("", bytes.length(), hasher.hash().toString());
        }
        return List.of(whole);
    }

    @Override
    public synchronized byte[] read(String path, long offset) throws IOException {
        return ServedRoot.chunk(open().bytes, offset);
    }

    /** Open handles outlast the file's removal or replacement, but not its being written to. */
    private synchronized Handles open() throws IOException {
        String now = FileIdentity.stamp(file);
        if (!now.equals(stamp) && (handles == null || FileIdentity.isSameInode(stamp, now))) {
            throw ServedRoot.changed(description.location());
        }
        if (handles == null) {
            JarFile entries = new JarFile(file, false, ZipFile.OPEN_READ, JarFile.runtimeVersion());
            handles = new Handles(entries, new RandomAccessFile(file, "r"));
        }
        return handles;
    }

    /** A later request opens it again. */
    @Override
    public synchronized void close() throws IOException {
        Handles open = handles;
        handles = null;
        if (open != null) {
            open.entries.close();
            open.bytes.close();
        }
    }
}
