package io.dispatchery.client.storage;

import io.dispatchery.api.DispatcheryException;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.FileSystemLoopException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Words for failures of the file system, whose exceptions often hold only a path. */
public final class FileErrors {
    private FileErrors() {}

    public static DispatcheryException cannotRead(Path path, IOException failure) {
        String name = Location.isLocal(path) ? path.toString() : Location.nameOf(path);
        if (Location.isLocal(path)
                && failure instanceof FileSystemException problem
                && problem.getFile() != null
                && !problem.getFile().equals(path.toAbsolutePath().toString())) {
            name = problem.getFile();
        }
        return new DispatcheryException("cannot read " + name + ": " + reason(failure), failure);
    }

    static String reason(IOException failure) {
        if (failure instanceof NoSuchFileException) {
            return "no such file or directory";
        } else if (failure instanceof AccessDeniedException) {
            return "permission denied";
        } else if (failure instanceof FileSystemLoopException) {
            return "it links to a directory that holds it";
        } else if (failure instanceof FileAlreadyExistsException || failure instanceof DirectoryNotEmptyException) {
            return failure.getMessage() + " is in the way";
        } else if (failure instanceof EOFException) {
            return "it ends early";
        }
        String reason = failure instanceof FileSystemException problem ? problem.getReason() : failure.getMessage();
        return reason == null ? failure.toString() : reason;
    }
}
