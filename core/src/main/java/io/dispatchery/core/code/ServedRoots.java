package io.dispatchery.core.code;

import io.dispatchery.core.code.CodeMessage.Resource;
import io.dispatchery.core.host.Scratch;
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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The jars and directories of one of the driver's loaders, found from the URLs that it gives. What is no file, such as a
 * jar within a fat jar, is copied to one first. Thread-safe.
 */
final class ServedRoots {
    private final long owner;
    private final Scratch copies;
    private final List<ServedRoot> numbered = new ArrayList<>();
    private final Map<String, Optional<ServedRoot>> byLocation = new HashMap<>();

    /** By the number of its root, each resource that may have to be copied again. A copied jar is held open instead. */
    private final Map<Integer, Copy> copiedResources = new HashMap<>();

    private record Copy(URL source, File file) {}

    ServedRoots(long owner, Supplier<Path> scratch) {
        this.owner = owner;
        this.copies = new Scratch(scratch, "code-");
    }

    synchronized ServedRoot get(int number) throws IOException {
        Copy copy = copiedResources.get(number);
        if (copy != null && !copy.file.exists()) {
            var unused = copies.get();
            Files.createDirectories(copy.file.getParentFile().toPath());
            copy(copy.source, copy.file.toPath());
        }
        return numbered.get(number);
    }

    /** The root at an entry of a class path, or null if it is neither a jar nor a directory. */
    synchronized @Nullable ServedRoot at(URL entry) {
        return byLocation.computeIfAbsent(entry.toString(), text -> open(entry)).orElse(null);
    }

    /** Where a file is within the code source of a class, or null if it is not there. */
    @Nullable
    Resource within(URL codeSource, String path) throws IOException {
        String prefix = "";
        URL entry = codeSource;
        if (codeSource.getProtocol().equals("jar") && codeSource.openConnection() instanceof JarURLConnection jar) {
            prefix = jar.getEntryName() == null ? "" : jar.getEntryName();
            entry = jar.getJarFileURL();
        }
        ServedRoot root = at(entry);
        return root != null && root.has(prefix + path) ? new Resource(root.description(), prefix + path) : null;
    }

    /** The resource that a loader gave under this name. */
    Resource resource(URL url, String name) throws IOException {
        Resource found = null;
        if (url.getProtocol().equals("file")) {
            found = inDirectory(fileOf(url), name);
        } else if (url.getProtocol().equals("jar") && url.openConnection() instanceof JarURLConnection jar) {
            // An executor chooses among the versions of a multi-release jar for itself.
            String entry = jar.getEntryName() == null ? "" : jar.getEntryName();
            String path = entry.replaceFirst("^META-INF/versions/\\d+/", "").equals(name) ? name : entry;
            ServedRoot root = at(jar.getJarFileURL());
            found = root == null ? null : new Resource(root.description(), path);
        }
        return found != null ? found : copyOf(url, name);
    }

    private @Nullable Resource inDirectory(File file, String name) throws IOException {
        String suffix = name.isEmpty() ? "" : File.separator + new File(name).getPath();
        String path = file.getPath();
        ServedRoot root = path.endsWith(suffix)
                ? at(new File(path.substring(0, path.length() - suffix.length()) + File.separator)
                        .toURI()
                        .toURL())
                : null;
        return root == null ? null : new Resource(root.description(), name);
    }

    /** Serves a resource that has no root as the only file of a new directory. */
    private synchronized Resource copyOf(URL url, String name) throws IOException {
        String key = "copy of " + url;
        String fileName = safeName(name);
        if (!byLocation.containsKey(key)) {
            File file = copy(url, fileName);
            copiedResources.put(numbered.size(), new Copy(url, file));
            byLocation.put(key, add(new ServedDirectory(owner, numbered.size(), file.getParentFile(), true)));
        }
        return new Resource(byLocation.get(key).orElseThrow().description(), fileName);
    }

    private Optional<ServedRoot> open(URL entry) {
        try {
            boolean isCopy = !entry.getProtocol().equals("file");
            File file = isCopy ? copy(entry, safeName(entry.getPath())) : fileOf(entry);
            return add(
                    file.isDirectory()
                            ? new ServedDirectory(owner, numbered.size(), file, false)
                            : new ServedJar(owner, numbered.size(), file, isCopy));
        } catch (IOException noJar) {
            return Optional.empty();
        }
    }

    private Optional<ServedRoot> add(ServedRoot root) {
        numbered.add(root);
        return Optional.of(root);
    }

    private File copy(URL url, String fileName) throws IOException {
        Path file = Files.createTempDirectory(copies.get(), "").resolve(fileName);
        copy(url, file);
        return file.toFile();
    }

    /** Reads past the JDK's cache of jars, which would keep the file open after its loader has closed. */
    private static void copy(URL url, Path file) throws IOException {
        URLConnection connection = url.openConnection();
        connection.setUseCaches(false);
        try (InputStream content = connection.getInputStream()) {
            Files.copy(content, file);
        } catch (IOException e) {
            Files.deleteIfExists(file);
            throw e;
        }
    }

    private static String safeName(String path) {
        String last = path.substring(path.lastIndexOf('/') + 1).replaceAll("[^\\w.$-]", "_");
        return last.matches("\\.*") ? "content" : last;
    }

    static File fileOf(URL url) {
        try {
            return new File(url.toURI()).getAbsoluteFile();
        } catch (URISyntaxException | IllegalArgumentException unescaped) {
            return new File(url.getPath()).getAbsoluteFile();
        }
    }

    /** Closes the jars, which a later request opens again. */
    synchronized void closeFiles() throws IOException {
        for (ServedRoot root : numbered) {
            root.close();
        }
    }

    synchronized void delete() throws IOException {
        closeFiles();
        copies.close();
    }
}
