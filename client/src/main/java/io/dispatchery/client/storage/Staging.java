package io.dispatchery.client.storage;

import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HexFormat;
import org.slf4j.LoggerFactory;

/**
 * The hidden directory that the attempts of one write put their files in. Any account may write to it, since executors may
 * run under another. Only they can find it: its name is random, and its parent cannot be listed by others.
 */
public final class Staging {
    static final String PREFIX = ".dispatchery-";

    /** Starts the name of a staging directory that is inside its output. */
    private static final String INSIDE = PREFIX + "here-";

    private static final int OTHERS_READ = 0004;

    private final Path root;
    private final Path files;
    private final Address address;
    private final boolean othersMayRead;

    /**
     * What attempts know of the directory.
     *
     * @param output the output's name, for errors
     * @param owner the driver's user id, or -1 where there are none
     */
    public record Address(Location location, String output, int owner) implements Serializable {
        /** Lets a driver of another account read the file, whatever this executor's umask is. */
        void shareWithDriver(Path file) throws IOException {
            if (owner != -1 && attribute(file, "uid") != owner) {
                changeMode(file, 0, 0044);
            }
        }
    }

    /** Makes the directory in {@code home}, which is the output or a directory beside it. */
    Staging(Path home, Path output, String id) throws IOException {
        root = Directories.asDirectory(home.resolve(prefixFor(home, output) + id));
        boolean unix = Location.isUnix(home);
        files = Directories.asDirectory(root.resolve(unix ? secretName() : "files"));
        Directories.create(root);
        othersMayRead = !unix || (attribute(root, "mode") & OTHERS_READ) != 0;
        if (unix) {
            changeMode(root, 0066, 0011);
        }
        Directories.create(files);
        if (unix) {
            changeMode(files, 0, 0033);
        }
        address = new Address(Location.of(files), Location.nameOf(output), unix ? attribute(files, "uid") : -1);
    }

    /** The device spares the JVM the start of its security providers. */
    private static String secretName() throws IOException {
        try (InputStream random = Files.newInputStream(Path.of("/dev/urandom"))) {
            return HexFormat.of().formatHex(random.readNBytes(16));
        }
    }

    private static String prefixFor(Path home, Path output) {
        return home.equals(output)
                ? INSIDE
                : PREFIX + Integer.toHexString(Location.nameOf(output).hashCode()) + "-";
    }

    /** Whether this entry of a directory is the staging of a write to that very directory. */
    static boolean isInItsOutput(Path entry) {
        return Directories.nameOf(entry).startsWith(INSIDE);
    }

    /** Deletes what earlier writes to the output left in {@code home}. One that still runs then fails. */
    static void deleteStale(Path home, Path output) {
        String prefix = prefixFor(home, output);
        try {
            for (Path entry : Directories.entries(home)) {
                if (Directories.nameOf(entry).startsWith(prefix)
                        && Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS)) {
                    delete(entry);
                }
            }
        } catch (IOException e) {
            // A directory that cannot be listed may still be written to.
        }
    }

    private static int attribute(Path path, String name) throws IOException {
        return (Integer) Files.getAttribute(path, "unix:" + name);
    }

    /** Keeps the other bits, such as the one by which new files inherit the group. */
    private static void changeMode(Path path, int cleared, int set) {
        try {
            Files.setAttribute(path, "unix:mode", (attribute(path, "mode") & 07777 & ~cleared) | set);
        } catch (IOException e) {
            // Some mounts have fixed modes.
        }
    }

    Address address() {
        return address;
    }

    /** A new directory that only the driver writes to. */
    Path makeDirectory(String name) throws IOException {
        return Files.createDirectory(root.resolve(name));
    }

    /** Gives a staged file its place. Only a local file is renamed; an object store copies it on its own side. */
    void place(String name, Path target) throws IOException {
        Path file = files.resolve(name);
        boolean local = Location.isLocal(target);
        if (local && (othersMayRead || attribute(file, "uid") == address.owner)) {
            Retries.call(() -> Files.move(file, target));
        } else if (local) {
            // Another account's file would keep its owner, and be open to all.
            try (InputStream content = Files.newInputStream(file)) {
                Files.copy(content, target);
            }
        } else {
            Retries.call(() -> Files.copy(file, target, StandardCopyOption.REPLACE_EXISTING));
        }
    }

    void delete() {
        delete(root);
    }

    private static void delete(Path directory) {
        try {
            Directories.deleteTree(directory);
        } catch (IOException e) {
            LoggerFactory.getLogger(Staging.class)
                    .warn("cannot delete {}: {}", Location.nameOf(directory), FileErrors.reason(e));
        }
    }
}
