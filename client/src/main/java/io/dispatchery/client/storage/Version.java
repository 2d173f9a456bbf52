package io.dispatchery.client.storage;

import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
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
        long modified = attributes.lastModifiedTime().to(TimeUnit.MICROSECONDS);
        if (Location.isInZip(path)) {
            return new Version(size, 0, String.valueOf(Files.getAttribute(path, "zip:crc")));
        } else if (Location.isUnix(path)) {
            // Unlike the time of modification, no program can set this one back.
            FileTime changed = (FileTime) Files.getAttribute(path, "unix:ctime");
            return new Version(size, modified, Long.toString(changed.to(TimeUnit.MICROSECONDS)));
        }
        return new Version(size, modified, attributes.fileKey() instanceof String key ? key : "");
    }

    /** The version that the file has now, or null if it does not exist. */
    static @Nullable Version of(Path path) throws IOException {
        BasicFileAttributes attributes = Directories.find(path);
        return attributes == null ? null : of(path, attributes);
    }

    /** A record's own {@code equals} is slow at its first call, which would be in every job's first task. */
    boolean isSameAs(@Nullable Version other) {
        return other != null && size == other.size && modified == other.modified && tag.equals(other.tag);
    }
}
