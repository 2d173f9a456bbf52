package io.dispatchery.client.storage;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemLoopException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.util.concurrent.CompletionException;

/** Repeats an operation on a file system whose error may pass. */
final class Retries {
    private static final int TRIES = 4;
    private static final long FIRST_PAUSE_MILLIS = 50;

    private Retries() {}

    /** An operation that is safe to repeat. */
    interface Operation<T> {
        T run() throws IOException;
    }

    static <T> T call(Operation<T> operation) throws IOException {
        for (int failures = 1; ; failures++) {
            try {
                return operation.run();
            } catch (IOException e) {
                pauseOrThrow(e, failures);
            } catch (UncheckedIOException | DirectoryIteratorException | CompletionException e) {
                pauseOrThrow(checked(e), failures);
            }
        }
    }

    /** The failure that a provider has wrapped. */
    static IOException checked(RuntimeException failure) {
        return failure.getCause() instanceof IOException cause ? cause : new IOException(failure.getMessage(), failure);
    }

    /** Waits before the next try, or throws the failure if there should be none. */
    static void pauseOrThrow(IOException failure, int failures) throws IOException {
        if (failures == TRIES || !mayPass(failure)) {
            throw failure;
        }
        try {
            Thread.sleep(FIRST_PAUSE_MILLIS << (2 * (failures - 1)));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw failure;
        }
    }

    private static boolean mayPass(IOException failure) {
        return !(failure instanceof NoSuchFileException
                || failure instanceof AccessDeniedException
                || failure instanceof FileAlreadyExistsException
                || failure instanceof DirectoryNotEmptyException
                || failure instanceof NotDirectoryException
                || failure instanceof FileSystemLoopException);
    }
}
