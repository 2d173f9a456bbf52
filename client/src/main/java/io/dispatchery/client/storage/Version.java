package io.dispatchery.client.storage;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What tells one version of a file from another without reading it.
 *
 * @param modified the time of the last change to the content, in microseconds
 * @param tag the time of the last change to the inode, an entity tag or a checksum, if the file system has one
 */
record Version(long size, long modified, String tag) implements Serializable {
    static Version of(Path path, BasicFileAttributes attributes) throws IOException {
        long size = attributes.size();
        if (Location.isInZip(path)) {
            return new Version(size, 0, String.valueOf(Files.getAttribute(path, "zip:crc")));
        } else if (Location.isUnix(path)) {
            return ofUnix(path);
        }
        return new Version(
                size, micros(attributes.lastModifiedTime()), attributes.fileKey() instanceof String key ? key : "");
    }

    /** The version that the file has now, or null if it does not exist. */
    static @Nullable Version of(Path path) throws IOException {
        try {
            return Retries.call(() -> Location.isUnix(path)
                    ? ofUnix(path)
                    : of(path, Files.readAttributes(path, BasicFileAttributes.class)));
        } catch (NoSuchFileException e) {
            return null;
        }
    }

    /** Unlike the time of modification, that of the inode's last change cannot be set back. */
    private static Version ofUnix(Path path) throws IOException {
        Map<String, Object> unix = Files.readAttributes(path, "unix:size,lastModifiedTime,ctime");
        return new Version(
                (Long) requireNonNull(unix.get("size")),
                micros(unix.get("lastModifiedTime")),
                Long.toString(micros(unix.get("ctime"))));
    }

    private static long micros(@Nullable Object time) {
        return ((FileTime) requireNonNull(time)).to(TimeUnit.MICROSECONDS);
    }

    /** A record's own {@code equals} is slow at its first call, which would be in every job's first task. */
    boolean isSameAs(@Nullable Version other) {
        return other != null && size == other.size && modified == other.modified && tag.equals(other.tag);
    }
}
