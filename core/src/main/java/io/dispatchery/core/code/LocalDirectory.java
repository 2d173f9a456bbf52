package io.dispatchery.core.code;

import io.dispatchery.core.code.CodeMessage.ListedFile;
import io.dispatchery.core.code.CodeMessage.Resource;
import io.dispatchery.core.code.CodeMessage.Root;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLStreamHandler;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The driver's very directory, or a copy that gains each file or subdirectory when it is asked for. */
final class LocalDirectory implements LocalRoot {
    private final Root root;
    private final Supplier<File> home;
    private final File directory;
    private final @Nullable CodeClient source;
    private final Map<String, List<ListedFile>> listings = new HashMap<>();

    /** A URL that is made relative to another has its handler, and may name a file that is not here yet. */
    private final URLStreamHandler fetching = new URLStreamHandler() {
        @Override
        protected URLConnection openConnection(URL url) throws IOException {
            Path file = ServedRoots.fileOf(url).toPath().normalize();
            if (file.startsWith(directory.toPath())) {
                fetch(directory.toPath().relativize(file).toString().replace(File.separatorChar, '/'));
            }
            return new URL(url.toString()).openConnection();
        }
    };

    /**
     * @param home gives the directory, and makes it again if it has been deleted
     * @param source what fills the directory, or null if it is the driver's own
     */
    LocalDirectory(Root root, Supplier<File> home, @Nullable CodeClient source) {
        this.root = root;
        this.home = home;
        this.directory = home.get();
        this.source = source;
    }

    @Override
    public URL location() throws IOException {
        return directory.toURI().toURL();
    }

    /** As with the JDK's loaders, the URL of a directory ends in a slash only if its name did. */
    @Override
    public URL urlOf(String path) throws IOException {
        String url = fetch(path).toURI().toASCIIString();
        boolean bare = url.endsWith("/") && !path.isEmpty() && !path.endsWith("/");
        return new URL(null, bare ? url.substring(0, url.length() - 1) : url, fetching);
    }

    @Override
    public InputStream open(String path) throws IOException {
        File file = fetch(path);
        return file.isDirectory() ? urlOf(path).openStream() : new FileInputStream(file);
    }

    @Override
    public URL whole() throws IOException {
        fetch("");
        return location();
    }

    private synchronized File fetch(String path) throws IOException {
        File target = FileIdentity.within(directory, path);
        if (source != null) {
            List<ListedFile> files = listings.get(path);
            if (files == null) {
                files = source.list(new Resource(root, path));
                listings.put(path, files);
            }
            File existing = home.get();
            for (ListedFile file : files) {
                File copy = FileIdentity.within(existing, file.path());
                if (!copy.exists()) {
                    source.download(root, file, copy);
                }
            }
            if (files.isEmpty() && path.endsWith("/")) {
                Files.createDirectories(target.toPath());
            }
        }
        return target;
    }

    @Override
    public void close() {}
}
