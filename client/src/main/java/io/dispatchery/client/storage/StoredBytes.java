package io.dispatchery.client.storage;

import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.api.task.TaskContext;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.concurrent.CompletionException;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** The stored bytes of one version of a file. After a passing error it opens the file again and goes on where it was. */
final class StoredBytes implements Closeable {
    /** The JDK reads through a buffer outside the heap, as large as the request, and keeps it. */
    private static final int LARGEST_READ = 1 << 20;

    private final Path path;
    private final ListedFile file;
    private final @Nullable TaskContext context;
    private final CRC32 entryChecksum = new CRC32();
    private @Nullable ReadableByteChannel channel;
    private @Nullable Version opened;
    private @Nullable IOException failure;
    private long position;
    private long bytesRead;

    /** @param context null on the driver */
    StoredBytes(Path path, ListedFile file, @Nullable TaskContext context) {
        this.context = context;
        this.path = path;
        this.file = file;
    }

    long bytesRead() {
        return bytesRead;
    }

    /** The error that outlasted the retries, whatever a format or a decompressor has made of it. */
    @Nullable
    IOException failure() {
        return failure;
    }

    /** Reads at least one byte from this offset if there is room, or returns -1 at the end of the file. */
    synchronized int read(ByteBuffer target, long offset) throws IOException {
        int start = target.position();
        int limit = target.limit();
        if (start == limit) {
            return 0;
        }
        try {
            for (int failures = 1; ; failures++) {
                try {
                    target.limit((int) Math.min(limit, (long) start + LARGEST_READ))
                            .position(start);
                    return readOnce(target, offset);
                } catch (IOException | UncheckedIOException | CompletionException e) {
                    close();
                    Retries.pauseOrThrow(
                            e instanceof IOException io ? io : Retries.checked((RuntimeException) e), failures);
                }
            }
        } catch (IOException e) {
            failure = e;
            throw e;
        } finally {
            target.limit(limit);
        }
    }

    private int readOnce(ByteBuffer target, long offset) throws IOException {
        boolean local = Location.isLocal(path);
        boolean inZip = !local && Location.isInZip(path);
        long size = file.version().size();
        // The files of /proc and /sys do not know their sizes, so a local file is read to its real end.
        if (!local && offset >= size) {
            return -1;
        }
        ReadableByteChannel source = seek(offset, inZip);
        int start = target.position();
        int count = 0;
        while (count == 0) {
            count = source.read(target);
        }
        if (count < 0 && !local) {
            throw new EOFException();
        }
        position += Math.max(count, 0);
        bytesRead += Math.max(count, 0);
        if (inZip) {
            checkEntry(target.slice(start, count));
        }
        return count;
    }

    /** The JDK does not check a zip entry's checksum. */
    private void checkEntry(ByteBuffer bytes) {
        entryChecksum.update(bytes);
        if (position == file.version().size()
                && !file.version().tag().equals(Long.toString(entryChecksum.getValue()))) {
            throw new PermanentFailureException(file.location().name() + " is damaged: it does not match its checksum");
        }
    }

    /** A zip entry is read as a stream, since its channel would hold all of it in the heap. */
    private ReadableByteChannel seek(long offset, boolean inZip) throws IOException {
        if (inZip && offset < position) {
            close();
        }
        ReadableByteChannel source = channel;
        if (source == null) {
            source = inZip ? Channels.newChannel(Files.newInputStream(path)) : Files.newByteChannel(path);
            channel = source;
            position = 0;
            entryChecksum.reset();
            checkVersion();
        }
        if (position != offset && source instanceof SeekableByteChannel seekable) {
            seekable.position(offset);
            position = offset;
        }
        while (position < offset) {
            readOnce(ByteBuffer.allocate((int) Math.min(offset - position, 64 << 10)), position);
        }
        return source;
    }

    /** Fails the job unless the file is still the version that was listed. */
    synchronized void checkVersion() throws IOException {
        Version now = Version.of(path);
        if (now == null && opened == null) {
            throw new NoSuchFileException(path.toString());
        } else if (now == null) {
            throw changed("was deleted");
        }
        Version listed = file.version();
        if (now.size() != listed.size()) {
            throw changed((now.size() < listed.size() ? "shrank" : "grew") + " from " + listed.size() + " to "
                    + now.size() + " bytes");
        } else if (opened != null ? !now.isSameAs(opened) : !now.isSameAs(listed) && !isEqualCopy(now)) {
            throw changed("changed");
        }
        opened = now;
    }

    private boolean isEqualCopy(Version now) throws IOException {
        return context != null && Location.isLocal(path) && FileCopies.match(context.driver(), file, path, now);
    }

    private PermanentFailureException changed(String how) {
        return new PermanentFailureException(file.location().name() + " " + how + " after it was listed, or this"
                + " machine's copy differs from the driver's; read it again once nothing changes it");
    }

    @Override
    public synchronized void close() {
        ReadableByteChannel open = channel;
        channel = null;
        try {
            if (open != null) {
                open.close();
            }
        } catch (IOException e) {
            // Nothing was written, so nothing is lost.
        }
    }
}
