package io.dispatchery.client.storage;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.io.Compression;
import io.dispatchery.client.io.InputFile;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A listed file while a format reads it. It decompresses, and says what a failure was really caused by. */
final class OpenFile implements InputFile, AutoCloseable {
    private final ListedFile file;
    private final @Nullable TaskContext context;
    private final StoredBytes bytes;
    private final List<InputStream> decompressors = new ArrayList<>();
    private byte @Nullable [] head;
    private @Nullable Compression compression;
    private @Nullable IOException damage;

    /** @param context null on the driver */
    OpenFile(Path path, ListedFile file, @Nullable TaskContext context) {
        this.file = file;
        this.context = context;
        this.bytes = new StoredBytes(path, file, context);
    }

    @Override
    public String name() {
        return file.location().name();
    }

    @Override
    public long size() {
        return file.version().size();
    }

    long bytesRead() {
        return bytes.bytesRead();
    }

    /** The first stored bytes. The first call finds the file's compression, or refuses the file. */
    byte[] head() throws IOException {
        if (head == null) {
            byte[] first =
                    file.head() != null ? file.head() : stored(new byte[0], 0).readNBytes(Compressions.HEAD_BYTES);
            compression =
                    file.compressions() == null ? null : file.compressions().detect(name(), first);
            head = first;
        }
        return head;
    }

    boolean isCompressed() throws IOException {
        head();
        return compression != null;
    }

    private InputStream stored(byte[] known, long offset) {
        return Channels.newInputStream(new StoredChannel(bytes, known, size(), offset));
    }

    @Override
    public InputStream open(long offset) throws IOException {
        if (!isCompressed()) {
            return stored(head(), offset);
        }
        PushbackInputStream content = new PushbackInputStream(new Decompressed(), Compressions.HEAD_BYTES);
        decompressors.add(content);
        byte[] first = content.readNBytes(Compressions.HEAD_BYTES);
        Compressions.refusePacked(name(), first);
        content.unread(first);
        content.skipNBytes(offset);
        return content;
    }

    @Override
    public SeekableByteChannel channel() throws IOException {
        if (isCompressed()) {
            throw new PermanentFailureException(name() + " is compressed with "
                    + requireNonNull(compression).name() + ", and its format needs random access; decompress it first");
        }
        return new StoredChannel(bytes, head(), size(), 0);
    }

    /** Throws unless all that was read is sound, and of the version that was listed. */
    void verify() {
        try {
            if (bytes.failure() != null) {
                throw bytes.failure();
            }
            bytes.checkVersion();
        } catch (IOException e) {
            throw unreadable(file.location(), context, e);
        }
        if (damage != null) {
            throw new PermanentFailureException(
                    name() + " is not a sound " + requireNonNull(compression).name() + " file: "
                            + FileErrors.reason(damage),
                    damage);
        }
    }

    /** The error for what a format threw. A failed read or a changed file looks like bad content, so those come first. */
    RuntimeException explain(Exception thrown) {
        verify();
        if (thrown instanceof RuntimeException same) {
            return same;
        }
        String reason = thrown instanceof IOException io ? FileErrors.reason(io) : thrown.toString();
        return new PermanentFailureException("cannot read " + name() + ": " + reason, thrown);
    }

    /** Another try, or another executor, may be able to read the file. */
    static DispatcheryException unreadable(Location location, @Nullable TaskContext context, IOException failure) {
        String reader = context == null ? "the driver" : "executor " + context.executorId();
        String advice = location.inZip()
                ? "; executors see a zip file as it was last closed"
                : (failure instanceof NoSuchFileException
                                ? "; it was deleted after it was listed, or this machine does not have it"
                                : "")
                        + "; the driver and every executor must be able to read the input";
        return new DispatcheryException(
                reader + " cannot read " + location.name() + ": " + FileErrors.reason(failure) + advice, failure);
    }

    @Override
    public void close() {
        for (InputStream decompressor : decompressors) {
            try {
                decompressor.close();
            } catch (IOException e) {
                // Nothing was written, so nothing is lost.
            }
        }
        bytes.close();
    }

    /** Notes what the decompressor throws, since a format may wrap it. */
    private final class Decompressed extends InputStream {
        private @Nullable InputStream content;

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return readNBytes(one, 0, 1) == 0 ? -1 : one[0] & 0xFF;
        }

        @Override
        public int read(byte[] target, int offset, int length) throws IOException {
            try {
                if (content == null) {
                    content = requireNonNull(compression).decompress(stored(head(), 0));
                }
                return content.read(target, offset, length);
            } catch (IOException e) {
                damage = e;
                throw e;
            }
        }

        @Override
        public void close() throws IOException {
            if (content != null) {
                content.close();
            }
        }
    }
}
