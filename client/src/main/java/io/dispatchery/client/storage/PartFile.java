package io.dispatchery.client.storage;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.client.io.Compression;
import io.dispatchery.client.io.FormatWriter;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;

/** One staged file that a format is writing. */
final class PartFile<T> {
    private final Staging.Address staging;
    private final Path path;
    private final Stored stored;
    private final OutputStream stream;
    private final FormatWriter<T> writer;

    PartFile(PartLayout<T> layout, Path path) {
        this.staging = layout.staging();
        this.path = path;
        try {
            stored = new Stored(Retries.call(
                    () -> Files.newOutputStream(path, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)));
        } catch (IOException e) {
            throw cannotWrite(staging, e);
        }
        boolean opened = false;
        try {
            Compression compression = layout.compression();
            stream = new BufferedOutputStream(compression == null ? stored : compression.compress(stored), 32 << 10);
            writer = layout.format().open(stream);
            opened = true;
        } catch (IOException e) {
            throw cannotWrite(staging, e);
        } finally {
            if (!opened) {
                abandon();
            }
        }
    }

    void write(T record) {
        try {
            writer.write(record);
        } catch (IOException e) {
            throw cannotWrite(staging, e);
        }
    }

    /** Returns how many bytes are stored. */
    long finish() {
        try {
            writer.finish();
            stream.close();
            stored.finish();
            staging.shareWithDriver(path);
            return stored.count;
        } catch (IOException e) {
            throw cannotWrite(staging, e);
        }
    }

    /** Closes the file without a flush, which could fail again and leave it open. */
    void abandon() {
        try {
            stored.file.close();
        } catch (IOException | RuntimeException e) {
            // The file is of no use any more.
        }
    }

    /** The task is retried unless the error cannot pass. */
    static DispatcheryException cannotWrite(Staging.Address staging, IOException failure) {
        String message = "cannot write to " + staging.output() + ": ";
        if (failure instanceof CharacterCodingException) {
            return new PermanentFailureException(
                    message + "a line holds half of a surrogate pair, which UTF-8 cannot encode", failure);
        }
        message += FileErrors.reason(failure);
        if (failure instanceof NoSuchFileException) {
            return new PermanentFailureException(
                    message + "; the driver and every executor must see the same directory"
                            + " there, and only one job may write to it at a time",
                    failure);
        } else if (failure instanceof AccessDeniedException) {
            return new PermanentFailureException(
                    message + "; the executors' account, " + System.getProperty("user.name")
                            + ", must be able to enter that directory and those above it",
                    failure);
        }
        return new DispatcheryException(message, failure);
    }

    /** Counts bytes, and remembers a failure that a format may have swallowed. Only {@link #finish} closes the file. */
    private static final class Stored extends OutputStream {
        final OutputStream file;
        long count;
        private @Nullable IOException failure;

        Stored(OutputStream file) {
            this.file = file;
        }

        @Override
        public void write(int value) throws IOException {
            write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            try {
                file.write(bytes, offset, length);
                count += length;
            } catch (IOException e) {
                failure = e;
                throw e;
            }
        }

        void finish() throws IOException {
            if (failure != null) {
                throw failure;
            }
            file.close();
        }
    }
}
