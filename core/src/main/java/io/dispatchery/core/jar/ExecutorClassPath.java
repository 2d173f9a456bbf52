package io.dispatchery.core.jar;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.JarURLConnection;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What the loader of Dispatchery's classes holds, as the class path of an executor's JVM. Thread-safe. */
public final class ExecutorClassPath {
    /** A loader gives no list of its contents, but each directory, jar or module has one of these at its root. */
    private static final List<String> ROOT_MARKERS = List.of("", "META-INF/MANIFEST.MF", "module-info.class");

    private final Class<?> member;
    private final Supplier<Path> scratch;

    /** The entries that were made in the scratch directory. */
    private final List<File> copies = new ArrayList<>();

    private @Nullable List<Path> found;

    /**
     * @param transport a class of the transport, which an executor needs before it can ask its driver for any class
     * @param scratch where to put jars that are no files, such as those within a fat jar
     */
    public ExecutorClassPath(Class<?> transport, Supplier<Path> scratch) {
        this.member = isBelowCore(transport.getClassLoader()) ? transport : ExecutorClassPath.class;
        this.scratch = scratch;
    }

    /** A directory of plugins does not count, since an executor gives it a loader of its own. */
    private static boolean isBelowCore(@Nullable ClassLoader loader) {
        for (ClassLoader next = loader; next != null && !(next instanceof IsolatedLoader); next = next.getParent()) {
            if (next == ExecutorClassPath.class.getClassLoader()) {
                return true;
            }
        }
        return false;
    }

    /** The jars and directories, by absolute path. */
    public synchronized List<Path> entries() throws IOException {
        if (found == null || !hasItsCopies()) {
            found = null;
            copies.clear();
            List<Path> paths = new ArrayList<>();
            for (File entry : find()) {
                paths.add(entry.getAbsoluteFile().toPath());
            }
            found = List.copyOf(paths);
        }
        return found;
    }

    private List<File> find() throws IOException {
        ClassLoader loader = member.getClassLoader();
        List<File> entries = new ArrayList<>();
        if (loader == ClassLoader.getSystemClassLoader() && !member.getModule().isNamed()) {
            for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
                entries.add(new File(entry));
            }
            return entries;
        }
        Set<String> roots = new HashSet<>();
        for (String marker : ROOT_MARKERS) {
            for (URL url : Collections.list(loader.getResources(marker))) {
                if (url.getProtocol().equals("file")) {
                    String file = fileOf(url).getPath();
                    String directory = new File(file.substring(0, file.length() - marker.length())).getPath();
                    if (roots.add(directory)) {
                        entries.add(new File(directory));
                    }
                } else if (url.openConnection() instanceof JarURLConnection connection) {
                    URL jar = connection.getJarFileURL();
                    if (roots.add(jar.toString())) {
                        boolean isFile = jar.getProtocol().equals("file");
                        File entry = isFile ? fileOf(jar) : copy(jar, scratch.get());
                        entries.add(entry);
                        if (!isFile) {
                            copies.add(entry);
                        }
                    }
                }
            }
        }
        // The fat jar itself adds only its launcher, and a library that scans the class path would see its parts twice.
        String home =
                String.valueOf(member.getProtectionDomain().getCodeSource().getLocation());
        entries.removeIf(
                entry -> home.matches("jar:.*" + Pattern.quote(entry.toURI().getRawPath()) + "/?!.+!/"));
        return entries;
    }

    /** A cleaner of temporary files may have deleted some. */
    private boolean hasItsCopies() {
        for (File copy : copies) {
            if (!copy.isFile()) {
                return false;
            }
        }
        return true;
    }

    private static File fileOf(URL url) {
        try {
            return new File(url.toURI());
        } catch (URISyntaxException unescaped) {
            return new File(url.getPath());
        }
    }

    private static File copy(URL jar, Path directory) throws IOException {
        Path copy = Files.createTempDirectory(directory, "code-").resolve("nested.jar");
        URLConnection connection = jar.openConnection();
        connection.setUseCaches(false);
        try (InputStream in = connection.getInputStream()) {
            Files.copy(in, copy);
        }
        return copy.toFile();
    }
}
