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

/** A whole jar. If it is a multi-release jar, it shows the entries for this JVM's version. */
record LocalJar(JarFile jar, URL location) implements LocalRoot {
    /** The JDK's cache would keep a jar open for good, and serve it in place of a later build at the same path. */
    private static final URLStreamHandler UNCACHED = new URLStreamHandler() {
        @Override
        protected URLConnection openConnection(URL url) throws IOException {
            URLConnection connection = new URL(url.toString()).openConnection();
            connection.setUseCaches(false);
            return connection;
        }
    };

    static LocalJar open(File file) throws IOException {
        return new LocalJar(
                new JarFile(file, true, ZipFile.OPEN_READ, JarFile.runtimeVersion()),
                file.toURI().toURL());
    }

    @Override
    public URL urlOf(String path) throws IOException {
        JarEntry entry = jar.getJarEntry(path);
        String name = entry != null && jar.isMultiRelease() && !entry.isDirectory() ? entry.getRealName() : path;
        try {
            return new URL(
                    "jar", "", -1, location + "!" + new URI(null, null, "/" + name, null).toASCIIString(), UNCACHED);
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
    public URL whole() {
        return location;
    }

    @Override
    public void close() throws IOException {
        jar.close();
    }
}
