package io.dispatchery.core.host;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.UserPrincipal;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Deletes the scratch directories that dead processes of this user have left. It follows no link, and never throws. */
final class ScratchSweep {
    private final Path base;
    private final @Nullable Consumer<Path> beforeDeleting;
    private @Nullable UserPrincipal user;

    ScratchSweep(Path base, @Nullable Consumer<Path> beforeDeleting) {
        this.base = base;
        this.beforeDeleting = beforeDeleting;
    }

    void deleteIfAbandoned(Path directory) {
        try {
            if (Files.isDirectory(directory, NOFOLLOW_LINKS)
                    && Files.getOwner(directory, NOFOLLOW_LINKS).equals(user())) {
                List<Path> locks = list(directory, ScratchLock.GLOB);
                try (ScratchLock lock = locks.size() == 1 ? ScratchLock.inherit(locks.get(0)) : null) {
                    if (lock != null) {
                        delete(directory, lock);
                    }
                }
            }
        } catch (NoSuchFileException e) {
            // Its owner, or another sweep, has just deleted it.
        } catch (IOException | DirectoryIteratorException e) {
            LoggerFactory.getLogger(ScratchSweep.class).warn("Cannot clean up {}: {}", directory, e.toString());
        }
    }

    /** The lock goes last, so that the next sweep finishes one that was cut short. */
    private void delete(Path directory, ScratchLock lock) throws IOException {
        if (beforeDeleting != null) {
            beforeDeleting.accept(directory);
        }
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(directory)) {
            for (Path entry : entries) {
                if (!entry.equals(lock.file)) {
                    Scratch.delete(entry);
                }
            }
        }
        Scratch.delete(directory);
    }

    /** Asks a new file, since a user in a container may have no name. */
    private UserPrincipal user() throws IOException {
        if (user == null) {
            Path probe = Files.createTempFile(base, "dispatchery-", ".tmp");
            try {
                user = Files.getOwner(probe);
            } finally {
                Files.deleteIfExists(probe);
            }
        }
        return user;
    }

    private static List<Path> list(Path directory, String glob) throws IOException {
        List<Path> paths = new ArrayList<>();
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(directory, glob)) {
            entries.forEach(paths::add);
        }
        return paths;
    }
}
