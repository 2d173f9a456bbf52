package io.dispatchery.client.storage;

import java.io.IOException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Operations on directories that mean the same on a disk and in an object store, where a directory is only a prefix. */
final class Directories {
    private static final int DELETE_TRIES = 10;

    private Directories() {}

    /** An object store takes a path for a directory only if it ends in a slash. */
    static Path asDirectory(Path path) {
        return Location.isLocal(path) || path.toString().endsWith("/")
                ? path
                : path.getFileSystem().getPath(path + "/");
    }

    /** The last name of the path, without such a slash. */
    static String nameOf(Path path) {
        String name = String.valueOf(path.getFileName());
        return name.endsWith("/") ? name.substring(0, name.length() - 1) : name;
    }

    /** The attributes of a file or a directory, or null if there is none. */
    static @Nullable BasicFileAttributes find(Path path, LinkOption... options) throws IOException {
        try {
            return Retries.call(() -> Files.readAttributes(path, BasicFileAttributes.class, options));
        } catch (NoSuchFileException e) {
            return null;
        }
    }

    static boolean exists(Path directory) throws IOException {
        if (Location.isLocal(directory)) {
            return Files.isDirectory(directory);
        }
        Path path = asDirectory(directory);
        BasicFileAttributes attributes = find(path);
        return attributes != null
                && attributes.isDirectory()
                && (Files.exists(path) || !entries(path).isEmpty());
    }

    /** What the directory holds, in the order of the names. Nothing, if it does not exist. */
    static List<Path> entries(Path directory) throws IOException {
        Path path = asDirectory(directory);
        try {
            return Retries.call(() -> {
                List<Path> entries = new ArrayList<>();
                try (DirectoryStream<Path> stream = Files.newDirectoryStream(path)) {
                    for (Path entry : stream) {
                        if (!entry.toAbsolutePath().equals(path.toAbsolutePath())) {
                            entries.add(entry.toAbsolutePath());
                        }
                    }
                }
                Collections.sort(entries);
                return entries;
            });
        } catch (NoSuchFileException | NotDirectoryException e) {
            return List.of();
        }
    }

    /** Makes the directory and its parents, where the file system has such things. */
    static void create(Path directory) throws IOException {
        if (!Files.isDirectory(asDirectory(directory))) {
            Retries.call(() -> Files.createDirectories(asDirectory(directory)));
        }
    }

    static void deleteFile(Path file) throws IOException {
        Retries.call(() -> Files.deleteIfExists(file));
    }

    /** Deletes a directory if it is empty, and says whether it is gone. */
    static boolean deleteIfEmpty(Path directory) throws IOException {
        // Some providers would delete what it holds.
        if (!entries(directory).isEmpty()) {
            return false;
        }
        try {
            deleteFile(asDirectory(directory));
            return true;
        } catch (DirectoryNotEmptyException e) {
            return false;
        }
    }

    /** Deletes a directory and all under it, though attempts that have not yet met their kill may still add files. */
    static void deleteTree(Path directory) throws IOException {
        for (int tries = 0; tries < DELETE_TRIES; tries++) {
            for (Path entry : entries(directory)) {
                if (Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS)) {
                    deleteTree(entry);
                } else {
                    deleteFile(entry);
                }
            }
            if (deleteIfEmpty(directory)) {
                return;
            }
        }
        throw new DirectoryNotEmptyException(directory.toString());
    }
}
