package io.dispatchery.client.storage;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.io.FilePaths;
import java.io.IOException;
import java.io.Serializable;
import java.net.URI;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A path in a form that travels. A URI keeps the bytes of a name, whatever the locale of each JVM.
 *
 * @param name what people are shown
 * @param uri the file's, or that of the zip file which holds it
 * @param entry the path inside that zip file
 */
record Location(String name, String uri, @Nullable String entry) implements Serializable {
    private static final Pattern SCHEME = Pattern.compile("([a-zA-Z][a-zA-Z0-9+.-]+:)+");

    static Location of(Path path) {
        return isInZip(path)
                ? new Location(
                        nameOf(path),
                        zipOf(path).toString(),
                        path.toAbsolutePath().toString())
                : new Location(nameOf(path), path.toUri().toString(), null);
    }

    static boolean isLocal(Path path) {
        return path.getFileSystem().equals(FileSystems.getDefault());
    }

    static boolean isInZip(Path path) {
        return path.getFileSystem().provider().getScheme().equals("jar");
    }

    /** The zip file that holds the path. */
    static URI zipOf(Path path) {
        String root = path.getFileSystem().getPath("/").toUri().getRawSchemeSpecificPart();
        return URI.create(root.substring(0, root.length() - "!/".length()));
    }

    /** A URI is shown without the credentials that it may hold. */
    static String nameOf(Path path) {
        return isLocal(path)
                ? path.toAbsolutePath().toString()
                : path.toUri().toString().replaceFirst("//[^/@]*@", "//");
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
            if (SCHEME.matcher(name.toString()).matches() && (prefix.equals(name) || !Files.exists(prefix))) {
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
        Path path = uri.startsWith("file:") ? Path.of(URI.create(uri)) : FilePaths.of(URI.create(uri));
        return entry == null ? path : OpenZips.of(context).open(path).getPath(entry);
    }
}
