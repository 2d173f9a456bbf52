package io.dispatchery.standalone.worker;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.core.host.Scratch;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.UserPrincipal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A Worker's private directory, with one inside it for each executor. The Worker holds a lock on it for life, by which
 * the next Worker on the machine tells what a dead one has left.
 */
final class WorkDirectory implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(WorkDirectory.class);
    private static final String LOCK = "dispatchery-worker.lock";
    private static final String PROCESS = "process";

    private final Path root;
    private final FileChannel lock;

    /** Also removes the directories beside it that dead Workers have left. */
    WorkDirectory(Settings settings) {
        root = Scratch.in(settings).get();
        try {
            // It gets its name once it is locked, or another Worker could take this one for dead.
            Path unnamed = root.resolve("new-" + LOCK);
            lock = FileChannel.open(unnamed, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
            lock.lock();
            Files.move(unnamed, root.resolve(LOCK));
            UserPrincipal user = Files.getOwner(root);
            for (Path other : list(requireNonNull(root.getParent()), "dispatchery-*")) {
                if (!other.equals(root)) {
                    removeIfAbandoned(other, user);
                }
            }
        } catch (IOException e) {
            throw new DispatcheryException(
                    "the Worker cannot use the directory " + root + " (" + e + "); see the setting scratch.dir", e);
        }
    }

    /** A new directory, whose name owes nothing to any peer. */
    Path newHome() throws IOException {
        return Files.createTempDirectory(root, "executor-");
    }

    /** Notes the process that lives there, in case it is too stuck to end with its Worker. */
    static void claim(Path home, ProcessHandle process) throws IOException {
        Files.writeString(home.resolve(PROCESS), identity(process));
    }

    /** The start time tells it from a later process with the same id. */
    private static String identity(ProcessHandle process) {
        return process.pid() + " "
                + process.info().startInstant().map(Instant::toString).orElse("");
    }

    private static void removeIfAbandoned(Path other, UserPrincipal user) {
        try {
            if (!Files.isDirectory(other, LinkOption.NOFOLLOW_LINKS)
                    || !Files.exists(other.resolve(LOCK))
                    || !Files.getOwner(other, LinkOption.NOFOLLOW_LINKS).equals(user)) {
                return;
            }
            try (FileChannel channel = FileChannel.open(other.resolve(LOCK), StandardOpenOption.WRITE)) {
                if (channel.tryLock() != null) {
                    for (Path home : list(other, "executor-*")) {
                        evict(home.resolve(PROCESS));
                    }
                    Scratch.delete(other);
                }
            }
        } catch (IOException | OverlappingFileLockException e) {
            LOG.warn("Cannot clean up {}: {}", other, e.toString());
        }
    }

    private static void evict(Path note) throws IOException {
        String identity = Files.exists(note) ? Files.readString(note) : "";
        if (identity.matches("\\d{1,18} .+")) {
            ProcessHandle.of(Long.parseLong(identity.substring(0, identity.indexOf(' '))))
                    .filter(process -> identity(process).equals(identity))
                    .ifPresent(WorkDirectory::kill);
        }
    }

    /** Ends a process, with whatever its tasks have started. */
    static void kill(ProcessHandle process) {
        List<ProcessHandle> descendants = process.descendants().toList();
        process.destroyForcibly();
        descendants.forEach(ProcessHandle::destroyForcibly);
    }

    static void delete(Path tree) {
        try {
            Scratch.delete(tree);
        } catch (IOException e) {
            LOG.warn("Cannot delete {}: {}", tree, e.toString());
        }
    }

    private static List<Path> list(Path directory, String glob) throws IOException {
        List<Path> paths = new ArrayList<>();
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(directory, glob)) {
            entries.forEach(paths::add);
        }
        return paths;
    }

    @Override
    public void close() throws IOException {
        delete(root);
        lock.close();
    }
}
