package io.dispatchery.core.host;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An empty file that the owner of a scratch directory keeps locked for life, by which others know when it has died.
 *
 * <p>A free lock alone is no proof. A process loses its lock when it closes any descriptor of the file, and a network
 * file system may show one machine's locks to no other. So the file is named {@code
 * owner_PID_START_BOOT_FILE.lock}, after the process, its start time, the running kernel, and the file's own device and
 * inode as that kernel sees them.
 */
final class ScratchLock implements Closeable {
    static final String GLOB = "owner_*.lock";

    private static final String PREFIX = "owner_";
    private static final String SUFFIX = ".lock";

    /** File systems that one kernel alone has mounted, so that a lock from another boot is a dead process's. */
    private static final Set<String> LOCAL_DISKS =
            Set.of("ext2", "ext3", "ext4", "xfs", "btrfs", "zfs", "f2fs", "overlay", "apfs", "hfs", "NTFS", "ReFS");

    final Path file;
    private final FileChannel channel;
    private final String identity;

    private ScratchLock(Path file, FileChannel channel, String identity) {
        this.file = file;
        this.channel = channel;
        this.identity = identity;
    }

    /** Marks the directory as this process's. Where files cannot be locked, the mark is one that no sweep heeds. */
    static ScratchLock take(Path directory) throws IOException {
        // It gets its name once it is locked, or a sweep could take its owner for dead.
        Path unnamed = directory.resolve("unlocked");
        Files.deleteIfExists(unnamed);
        FileChannel channel = FileChannel.open(unnamed, CREATE_NEW, WRITE);
        try {
            String identity = identityOf(unnamed);
            ProcessHandle self = ProcessHandle.current();
            String name = PREFIX
                    + String.join("_", Long.toString(self.pid()), startOf(self), Kernel.BOOT_ID, identity)
                    + SUFFIX;
            Path file = tryLock(channel) ? Files.move(unnamed, directory.resolve(name)) : unnamed;
            return new ScratchLock(file, channel, identity);
        } catch (IOException | RuntimeException e) {
            channel.close();
            throw e;
        }
    }

    /** Takes over the lock in this file if its owner is surely dead, and otherwise returns null. */
    static @Nullable ScratchLock inherit(Path file) throws IOException {
        String name = file.getFileName().toString();
        List<String> fields = List.of(
                name.substring(PREFIX.length(), name.length() - SUFFIX.length()).split("_", -1));
        if (fields.size() != 4
                || !fields.get(0).matches("\\d{1,18}")
                || isRunning(Long.parseLong(fields.get(0)), fields.get(1))
                || !Files.isRegularFile(file, NOFOLLOW_LINKS)
                || !identityOf(file).equals(fields.get(3))
                || !wouldSeeLockOf(fields.get(2), file)) {
            return null;
        }
        FileChannel channel = FileChannel.open(file, READ, WRITE, NOFOLLOW_LINKS);
        if (tryLock(channel)) {
            return new ScratchLock(file, channel, fields.get(3));
        }
        channel.close();
        return null;
    }

    /** Whether the file is still there. No other file can have its inode, since it is open. */
    boolean isInPlace() {
        try {
            return identityOf(file).equals(identity);
        } catch (IOException gone) {
            return false;
        }
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }

    /** A process that has ended, and that its parent has yet to collect, has no command. */
    private static boolean isRunning(long pid, String start) {
        return ProcessHandle.of(pid)
                .filter(process -> startOf(process).equals(start))
                .filter(process -> process.equals(ProcessHandle.current())
                        || process.info().command().isPresent())
                .isPresent();
    }

    private static boolean wouldSeeLockOf(String bootId, Path file) throws IOException {
        return (!bootId.isEmpty() && bootId.equals(Kernel.BOOT_ID))
                || LOCAL_DISKS.contains(Files.getFileStore(file).type());
    }

    private static boolean tryLock(FileChannel channel) {
        try {
            return channel.tryLock() != null;
        } catch (IOException | OverlappingFileLockException unsupportedOrHeld) {
            return false;
        }
    }

    private static String startOf(ProcessHandle process) {
        return Long.toString(process.info().startInstant().orElse(Instant.EPOCH).toEpochMilli());
    }

    /** The letters and digits of the file's key, which holds its device and inode. */
    private static String identityOf(Path file) throws IOException {
        Object key = Files.readAttributes(file, BasicFileAttributes.class, NOFOLLOW_LINKS)
                .fileKey();
        StringBuilder identity = new StringBuilder();
        for (char character : String.valueOf(key).toCharArray()) {
            if (Character.isLetterOrDigit(character)) {
                identity.append(character);
            }
        }
        return identity.toString();
    }
}
