package io.dispatchery.backend.yarn;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/**
 * The part of a class path that an executor needs in order to reach its driver, which gives it all other classes. It is
 * one zip file, so that each node makes one copy.
 */
record ClassPathArchive(List<ClassPathEntry> entries) {
    /** The jars that have these need no others. */
    private static final List<String> KNOWN_PARTS = List.of(
            "io/dispatchery/api/",
            "io/dispatchery/core/",
            "io/dispatchery/transport/",
            "org/slf4j/LoggerFactory.class",
            "org/slf4j/simple/");

    /** These mark a transport, or a logging provider, of any maker. */
    private static final List<String> PROVIDERS = List.of(
            "META-INF/services/io.dispatchery.api.transport.Transport$Provider",
            "META-INF/services/org.slf4j.spi.SLF4JServiceProvider",
            "org/slf4j/impl/StaticLoggerBinder.class");

    /** Where it is not known which libraries a needed entry uses, all jars go but Hadoop's, which are most of the bytes. */
    static ClassPathArchive of(List<Path> classPath) throws IOException {
        List<ClassPathEntry> all = ClassPathEntry.all(classPath);
        List<ClassPathEntry> needed = all.stream()
                .filter(entry -> entry.hasAny(KNOWN_PARTS) || entry.hasAny(PROVIDERS))
                .toList();
        if (needed.stream().allMatch(entry -> entry.isJar() && entry.hasAny(KNOWN_PARTS))) {
            return new ClassPathArchive(needed);
        }
        return new ClassPathArchive(all.stream()
                .filter(entry -> needed.contains(entry) || (entry.isJar() && !isHadoop(entry)))
                .toList());
    }

    private static boolean isHadoop(ClassPathEntry jar) {
        return String.valueOf(jar.path().getFileName()).startsWith("hadoop-client-");
    }

    /** The class path, once the archive is unpacked in that directory. */
    String classPathIn(String directory) {
        return IntStream.range(0, entries.size())
                .mapToObj(index -> directory + "/" + nameOf(index))
                .collect(Collectors.joining(":"));
    }

    private String nameOf(int index) {
        return index + "-" + entries.get(index).path().getFileName();
    }

    void writeTo(OutputStream out) throws IOException {
        try (ZipOutputStream zip = new ZipOutputStream(out)) {
            zip.setLevel(Deflater.NO_COMPRESSION);
            for (int index = 0; index < entries.size(); index++) {
                ClassPathEntry entry = entries.get(index);
                if (entry.isJar()) {
                    zip.putNextEntry(new ZipEntry(nameOf(index)));
                    Files.copy(entry.path(), zip);
                } else {
                    writeCode(entry.path(), nameOf(index), zip);
                }
            }
        }
    }

    /** The directory may be a home or a project too, so nothing but its code is taken. */
    private static void writeCode(Path root, String folder, ZipOutputStream zip) throws IOException {
        Files.walkFileTree(root, new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) throws IOException {
                String name = root.relativize(file).toString().replace(File.separatorChar, '/');
                if (attributes.isRegularFile() && (name.startsWith("META-INF/services/") || isClass(file, name))) {
                    zip.putNextEntry(new ZipEntry(folder + "/" + name));
                    Files.copy(file, zip);
                }
                return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFileFailed(Path file, IOException unreadable) {
                return FileVisitResult.CONTINUE;
            }
        });
    }

    /** A class file has its own name in it. One that belongs to another project further down has not this one. */
    private static boolean isClass(Path file, String name) throws IOException {
        return name.endsWith(".class")
                && Files.readString(file, ISO_8859_1)
                        .contains(new String(name.replaceFirst("\\.class$", "").getBytes(UTF_8), ISO_8859_1));
    }
}
