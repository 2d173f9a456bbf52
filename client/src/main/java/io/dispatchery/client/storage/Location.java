package io.dispatchery.client.storage;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.io.FilePaths;
import java.io.IOException;
import java.io.Serializable;
import java.net.URI;
import java.nio.file.FileSystemNotFoundException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A path in a form that travels. A URI keeps the bytes of a name, whatever the locale of each JVM.
 *
 * @param name what people are shown
 * @param uri that of a local file, or of the zip file or the root of the file system that holds any other
 * @param inside the path of a file that is not local, since not every provider can read back the URIs that it makes
 */
record Location(String name, String uri, @Nullable String inside, boolean inZip) implements Serializable {
    static Location of(Path path) {
        if (isLocal(path)) {
            return new Location(nameOf(path), path.toUri().toString(), null, false);
        }
        URI holder = isInZip(path) ? zipOf(path) : rootOf(path);
        return new Location(
                nameOf(path), holder.toString(), path.toAbsolutePath().toString(), isInZip(path));
    }

    private static URI rootOf(Path path) {
        return requireNonNull(path.toAbsolutePath().getRoot()).toUri();
    }

    /** Whether the file is local and has an owner, a mode and the other attributes of Unix. */
    static boolean isUnix(Path path) {
        return isLocal(path)
                && path.getFileSystem().supportedFileAttributeViews().contains("unix");
    }

    static boolean isLocal(Path path) {
        return path.getFileSystem().equals(FileSystems.getDefault());
    }

    static boolean isInZip(Path path) {
        return path.getFileSystem().provider().getScheme().equals("jar");
    }

    /** The zip file that holds the path. */
    static URI zipOf(Path path) {
        String root = rootOf(path).getRawSchemeSpecificPart();
        return URI.create(root.substring(0, root.length() - "!/".length()));
    }

    /** A URI is shown without the credentials that it may hold. */
    static String nameOf(Path path) {
        Path absolute = path.toAbsolutePath();
        if (isLocal(path)) {
            return absolute.toString();
        }
        String root = rootOf(path).toString().replaceFirst("//[^/@]*@", "//");
        String rest = absolute.toString()
                .substring(requireNonNull(absolute.getRoot()).toString().length());
        return root.endsWith("/") ? root + rest : root + "/" + rest;
    }

    /** Refuses what {@code Path.of("s3://bucket/x")} gives, which is a local path under a directory {@code s3:}. */
    static void refuseUrl(Path path) {
        if (!isLocal(path) || !path.toString().contains(":") || path.startsWith(".")) {
            return;
        }
        Path prefix = path.getRoot();
        for (int i = 0; i < path.getNameCount() - 1; i++) {
            Path name = path.getName(i);
            prefix = prefix == null ? name : prefix.resolve(name);
            if (name.toString().matches("([a-zA-Z][a-zA-Z0-9+.-]+:)+")
                    && (prefix.equals(name) || !Files.exists(prefix))) {
                String url = name
                        + (name.toString().endsWith("file:") ? "///" : "//")
                        + path.subpath(i + 1, path.getNameCount());
                throw new DispatcheryException(path + " is a local path, though it looks like a URL. Name a remote path"
                        + " with FilePaths.of(URI.create(\"" + url
                        + "\")), and put a java.nio.file provider for it on the"
                        + " class path. For a local directory of this name, start the path with ./");
            }
        }
    }

    /** The path here. A zip file stays open until the attempt ends. */
    Path resolve(TaskContext context) throws IOException {
        Path path = uri.startsWith("file:") ? Path.of(URI.create(uri)) : open();
        if (inside == null) {
            return path;
        }
        return (inZip ? OpenZips.of(context).open(path) : path.getFileSystem()).getPath(inside);
    }

    private Path open() {
        try {
            return FilePaths.of(URI.create(uri));
        } catch (IllegalArgumentException | UnsupportedOperationException | FileSystemNotFoundException e) {
            throw new PermanentFailureException(
                    "executors cannot see " + name + ", since its file system cannot be"
                            + " opened from a URI alone. One that is in the driver's memory needs the backend local",
                    e);
        }
    }
}
