package io.dispatchery.client.storage;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * What tells one version of a file from another without reading it.
 *
 * @param modified the time of the last change, in microseconds
 * @param device where the tag has its meaning
 * @param tag an inode, an entity tag or a checksum, if the file system has one
 */
record Version(long size, long modified, long device, String tag) implements Serializable {
    static Version of(Path path, BasicFileAttributes attributes) throws IOException {
        long size = attributes.size();
        long modified = attributes.lastModifiedTime().to(TimeUnit.MICROSECONDS);
        if (Location.isInZip(path)) {
            return new Version(size, 0, 0, String.valueOf(Files.getAttribute(path, "zip:crc")));
        } else if (Location.isLocal(path)
                && path.getFileSystem().supportedFileAttributeViews().contains("unix")) {
            Map<String, Object> unix = Files.readAttributes(path, "unix:dev,ino");
            return new Version(size, modified, (Long) requireNonNull(unix.get("dev")), String.valueOf(unix.get("ino")));
        }
        return new Version(size, modified, 0, attributes.fileKey() instanceof String key ? key : "");
    }

    /** Each machine numbers the device of a shared file system in its own way, and may do so with inodes too. */
    boolean isSameAs(Version other) {
        return size == other.size && modified == other.modified && (device != other.device || tag.equals(other.tag));
    }
}
