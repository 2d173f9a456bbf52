package io.dispatchery.backend.process;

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
import java.util.StringJoiner;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/**
 * What the loader of Dispatchery's own classes holds, as a class path for another JVM.
 *
 * @param copies the entries that were made in the scratch directory
 */
record ClassPath(String text, List<File> copies) {
    /** A loader gives no list of its contents, but each directory, jar or module has one of these at its root. */
    private static final List<String> ROOT_MARKERS = List.of("", "META-INF/MANIFEST.MF", "module-info.class");

    /** @param scratch where to put jars that are no files, such as those within a fat jar */
    static ClassPath of(Class<?> member, Supplier<Path> scratch) throws IOException {
        ClassLoader loader = member.getClassLoader();
        List<File> entries = new ArrayList<>();
        if (loader == ClassLoader.getSystemClassLoader() && !member.getModule().isNamed()) {
            for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
                entries.add(new File(entry));
            }
            return new ClassPath(join(entries), List.of());
        }
        List<File> copies = new ArrayList<>();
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
        return new ClassPath(join(entries), copies);
    }

    /** A cleaner of temporary files may have deleted some. */
    boolean hasItsCopies() {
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

    private static String join(List<File> entries) {
        StringJoiner text = new StringJoiner(File.pathSeparator);
        for (File entry : entries) {
            text.add(entry.getAbsolutePath());
        }
        return text.toString();
    }
}
