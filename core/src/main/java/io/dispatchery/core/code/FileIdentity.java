package io.dispatchery.core.code;

import com.google.common.hash.Hashing;
import io.dispatchery.api.DispatcheryException;
import io.dispatchery.core.host.Kernel;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Tells whether two processes see the same file, or files with the same content. */
final class FileIdentity {
    private FileIdentity() {}

    /**
     * The device, inode, size and time of a file, or nothing if there is none. The path would not do, since another
     * machine may have another build at the same path. A directory's time says nothing of what is below it, so there the
     * running kernel stands for the machine.
     */
    static String stamp(File file) {
        try {
            BasicFileAttributes found = Files.readAttributes(file.toPath(), BasicFileAttributes.class);
            return found.isDirectory() && !Kernel.BOOT_ID.isEmpty()
                    ? found.fileKey() + " " + Kernel.BOOT_ID
                    : found.fileKey() + " " + found.size() + " "
                            + found.lastModifiedTime().to(TimeUnit.NANOSECONDS);
        } catch (IOException | InvalidPathException absent) {
            return "";
        }
    }

    /** Whether both stamps are of one file, which may have been written to between them. */
    static boolean isSameInode(String stamp, String other) {
        return other.startsWith(stamp.substring(0, stamp.indexOf(' ') + 1));
    }

    /** The SHA-256 of the content, in hexadecimal. An interrupt does not end the reading. */
    static String hash(File file) throws IOException {
        return com.google.common.io.Files.asByteSource(file)
                .hash(Hashing.sha256())
                .toString();
    }

    /** The jars and directories that this JVM was started with. */
    static List<File> classPath() {
        List<File> entries = new ArrayList<>();
        for (String property : List.of("jdk.module.path", "java.class.path")) {
            for (String entry : System.getProperty(property, "").split(File.pathSeparator, -1)) {
                if (!entry.isEmpty()) {
                    entries.add(new File(entry).getAbsoluteFile());
                }
            }
        }
        return entries;
    }

    static String classPathStamp() {
        StringBuilder stamps = new StringBuilder();
        for (File entry : classPath()) {
            stamps.append(stamp(entry)).append(';');
        }
        return stamps.toString();
    }

    /** The file at a path within a directory. A path that would lead out of it is refused. */
    static File within(File directory, String path) {
        File file = new File(directory, path);
        if (!file.toPath().normalize().startsWith(directory.toPath().normalize())) {
            throw new DispatcheryException(path + " is not within " + directory);
        }
        return file;
    }
}
