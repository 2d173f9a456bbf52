package io.dispatchery.core.host;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import com.google.common.base.CharMatcher;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.api.settings.StandardSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipal;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A private directory that is made on first use, and deleted with all that is in it. If something else deletes it, such
 * as a cleaner of temporary files, the next use makes it again under the same name.
 */
public final class Scratch implements AutoCloseable {
    private final Supplier<Path> parent;
    private final String prefix;

    /** Whether others can reach the parent, so that the directory needs a {@link ScratchLock}. */
    private final boolean outermost;

    private @Nullable Path directory;
    private @Nullable UserPrincipal owner;
    private @Nullable ScratchLock lock;
    private boolean closed;

    /** A directory within another scratch directory. */
    public Scratch(Supplier<Path> parent, String prefix) {
        this(parent, prefix, false);
    }

    private Scratch(Supplier<Path> parent, String prefix, boolean outermost) {
        this.parent = parent;
        this.prefix = prefix;
        this.outermost = outermost;
    }

    /** A directory in the one that the settings name. */
    public static Scratch in(Settings settings) {
        return in(settings, "dispatchery-");
    }

    public static Scratch in(Settings settings, String prefix) {
        String chosen = settings.get(StandardSettings.SCRATCH_DIRECTORY);
        return in(chosen.isEmpty() ? System.getProperty("java.io.tmpdir") : chosen, prefix);
    }

    public static Scratch in(String parent, String prefix) {
        return new Scratch(() -> Path.of(parent), prefix, true);
    }

    /** Returns the directory, which exists now. */
    public synchronized Path get() {
        if (closed) {
            throw new DispatcheryException("the scratch directory is gone, since its owner has ended");
        }
        Path base = parent.get().toAbsolutePath();
        try {
            if (directory == null) {
                Path made = Files.createTempDirectory(existing(base), prefix);
                owner = outermost ? Files.getOwner(made) : null;
                directory = made;
            }
            if (lock == null || !lock.isInPlace()) {
                claim(base, directory);
            }
            return directory;
        } catch (IOException e) {
            throw new DispatcheryException(
                    "cannot make a directory in " + base + " (" + e + "); see the setting scratch.dir", e);
        }
    }

    private void claim(Path base, Path own) throws IOException {
        boolean posix = own.getFileSystem().supportedFileAttributeViews().contains("posix");
        if (!Files.isDirectory(own, NOFOLLOW_LINKS)) {
            var unused = existing(base);
            if (posix) {
                Files.createDirectory(own, PosixFilePermissions.asFileAttribute(ownerOnly()));
            } else {
                Files.createDirectory(own);
            }
        }
        if (isAnothers(own)) {
            throw new IOException(own + " was deleted, and another user has taken its name");
        }
        if (outermost) {
            if (lock != null && posix && !Files.getPosixFilePermissions(own).equals(ownerOnly())) {
                // Code that kept a path inside it has made it again, with the default permissions.
                Files.setPosixFilePermissions(own, ownerOnly());
            }
            unlock();
            lock = ScratchLock.take(own);
        }
    }

    private boolean isAnothers(Path own) throws IOException {
        return owner != null && Files.exists(own, NOFOLLOW_LINKS) && !owner.equals(Files.getOwner(own, NOFOLLOW_LINKS));
    }

    private static Set<PosixFilePermission> ownerOnly() {
        return PosixFilePermissions.fromString("rwx------");
    }

    private static Path existing(Path base) throws IOException {
        return Files.isDirectory(base) ? base : Files.createDirectories(base);
    }

    /** Deletes the directories of this kind that dead processes have left in the parent. */
    public void sweep() {
        sweep(null);
    }

    /** As {@link #sweep()}, with a step that is given each such directory first. */
    public void sweep(@Nullable Consumer<Path> beforeDeleting) {
        Path base = parent.get();
        String[] names = base.toFile().list();
        ScratchSweep sweep = null;
        for (String name : names == null ? new String[0] : names) {
            if (name.startsWith(prefix)
                    && CharMatcher.inRange('0', '9').matchesAllOf(name.substring(prefix.length()))) {
                sweep = sweep != null ? sweep : new ScratchSweep(base, beforeDeleting);
                sweep.deleteIfAbandoned(base.resolve(name));
            }
        }
    }

    @Override
    public synchronized void close() throws IOException {
        closed = true;
        try {
            if (directory != null && !isAnothers(directory)) {
                delete(directory);
            }
        } finally {
            unlock();
        }
    }

    private void unlock() throws IOException {
        ScratchLock held = lock;
        lock = null;
        if (held != null) {
            held.close();
        }
    }

    /** Deletes a file or a directory, if it is there. Of a link it deletes only the link. */
    public static void delete(Path tree) throws IOException {
        if (Files.exists(tree, NOFOLLOW_LINKS)) {
            MoreFiles.deleteRecursively(tree, RecursiveDeleteOption.ALLOW_INSECURE);
        }
    }
}
