package io.dispatchery.backend.yarn;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;

/**
 * A jar or a directory of a class path.
 *
 * @param names what a jar holds; empty for a directory, which may be too large to list
 */
record ClassPathEntry(Path path, boolean isJar, List<String> names) {
    /** The entries that a JVM would use, in its order. A jar is followed by those in its manifest's {@code Class-Path}. */
    static List<ClassPathEntry> all(List<Path> classPath) throws IOException {
        List<ClassPathEntry> entries = new ArrayList<>();
        Set<Path> seen = new HashSet<>();
        for (Path path : classPath) {
            add(path, seen, entries);
        }
        return entries;
    }

    private static void add(Path given, Set<Path> seen, List<ClassPathEntry> entries) throws IOException {
        if (!Files.isReadable(given) || !seen.add(given.toRealPath())) {
            return;
        }
        Path path = given.toRealPath();
        if (Files.isDirectory(path)) {
            entries.add(new ClassPathEntry(path, false, List.of()));
            return;
        }
        Manifest manifest;
        try (JarFile jar = new JarFile(path.toFile(), false)) {
            entries.add(new ClassPathEntry(
                    path, true, jar.stream().map(ZipEntry::getName).toList()));
            manifest = jar.getManifest();
        } catch (ZipException noJar) {
            return;
        }
        String more = manifest == null ? null : manifest.getMainAttributes().getValue(Attributes.Name.CLASS_PATH);
        for (String url : more == null ? new String[0] : more.strip().split("\\s+", -1)) {
            // The URL is usually relative. Unlike a form, it has no plus for a space.
            String file = URLDecoder.decode(url.replaceFirst("^file:", "").replace("+", "%2B"), UTF_8);
            if (!file.isEmpty()) {
                add(path.resolveSibling(file), seen, entries);
            }
        }
    }

    /** Whether it has one of these files or folders. */
    boolean hasAny(List<String> wanted) {
        return wanted.stream()
                .anyMatch(name -> isJar
                        ? names.stream().anyMatch(held -> held.startsWith(name))
                        : Files.exists(path.resolve(name)));
    }
}
