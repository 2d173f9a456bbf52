package io.dispatchery.core.code;

import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLStreamHandler;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;

/**
 * A whole jar. If it is a multi-release jar, it shows the entries for this JVM's version.
 *
 * @param source what brings the file back if it has been deleted, or null if it is the driver's own
 */
record LocalJar(JarFile jar, URL location, @Nullable Source source) implements LocalRoot {
    /** Puts a jar at its path again. The open jar outlasts its file, but a URL needs the file. */
    interface Source {
        void restore() throws IOException;
    }

    static LocalJar open(File file, @Nullable Source source) throws IOException {
        return new LocalJar(
                new JarFile(file, true, ZipFile.OPEN_READ, JarFile.runtimeVersion()),
                file.toURI().toURL(),
                source);
    }

    private void restoreIfDeleted() throws IOException {
        if (source != null && !new File(jar.getName()).exists()) {
            source.restore();
        }
    }

    /** The JDK's cache would keep a jar open for good, and serve it in place of a later build at the same path. */
    private final class Uncached extends URLStreamHandler {
        @Override
        protected URLConnection openConnection(URL url) throws IOException {
            restoreIfDeleted();
            URLConnection connection = new URL(url.toString()).openConnection();
            connection.setUseCaches(false);
            return connection;
        }
    }

    @Override
    public URL urlOf(String path) throws IOException {
        restoreIfDeleted();
        JarEntry entry = jar.getJarEntry(path);
        String name = entry != null && jar.isMultiRelease() && !entry.isDirectory() ? entry.getRealName() : path;
        try {
            return new URL(
                    "jar",
                    "",
                    -1,
                    location + "!" + new URI(null, null, "/" + name, null).toASCIIString(),
                    new Uncached());
        } catch (URISyntaxException e) {
            throw new IOException("no URL can name the resource " + path, e);
        }
    }

    @Override
    public InputStream open(String path) throws IOException {
        return jar.getInputStream(entry(path));
    }

    boolean has(String path) {
        return path.isEmpty() || jar.getJarEntry(path) != null;
    }

    boolean hasVersioned(String path) {
        JarEntry entry = jar.isMultiRelease() ? jar.getJarEntry(path) : null;
        return entry != null && !entry.getRealName().equals(entry.getName());
    }

    JarEntry entry(String path) throws FileNotFoundException {
        JarEntry entry = jar.getJarEntry(path);
        if (entry == null) {
            throw new FileNotFoundException(jar.getName() + " has no " + path + " for Java "
                    + Runtime.version().feature());
        }
        return entry;
    }

    @Override
    public URL whole() throws IOException {
        restoreIfDeleted();
        return location;
    }

    @Override
    public void close() throws IOException {
        jar.close();
    }
}
