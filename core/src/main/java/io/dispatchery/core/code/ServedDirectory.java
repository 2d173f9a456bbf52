package io.dispatchery.core.code;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.core.code.CodeMessage.ListedFile;
import io.dispatchery.core.code.CodeMessage.Root;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** A directory of classes and resources. It may be a working directory, so only what is asked for is served. */
record ServedDirectory(Root description, File directory) implements ServedRoot {
    private static final int MAX_FILES = 100_000;
    private static final long MAX_BYTES = 2L << 30;

    /** @param isCopy whether the driver has made it in its scratch directory, so that no executor may rely on it */
    ServedDirectory(long owner, int number, File directory, boolean isCopy) {
        this(
                new Root(owner, number, false, directory.getPath(), isCopy ? "a copy" : FileIdentity.stamp(directory)),
                directory);
    }

    @Override
    public boolean has(String path) {
        return FileIdentity.within(directory, path).exists();
    }

    @Override
    public List<ListedFile> list(String path) throws IOException {
        List<ListedFile> listed = new ArrayList<>();
        if (has(path)) {
            for (Path file : filesUnder(FileIdentity.within(directory, path).toPath())) {
                String name = directory.toPath().relativize(file).toString().replace(File.separatorChar, '/');
                listed.add(new ListedFile(name, Files.size(file), FileIdentity.hash(file.toFile())));
            }
        }
        return listed;
    }

    /** Leaves out what is hidden below the top, such as {@code .git} and {@code .ssh}. */
    private static List<Path> filesUnder(Path top) throws IOException {
        List<Path> files = new ArrayList<>();
        Files.walkFileTree(top, Set.of(FileVisitOption.FOLLOW_LINKS), Integer.MAX_VALUE, new SimpleFileVisitor<>() {
            private long bytes;

            @Override
            public FileVisitResult preVisitDirectory(Path entered, BasicFileAttributes attributes) {
                return isHidden(entered) ? FileVisitResult.SKIP_SUBTREE : FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                if (attributes.isRegularFile() && !isHidden(file)) {
                    files.add(file);
                    bytes += attributes.size();
                }
                if (files.size() > MAX_FILES || bytes > MAX_BYTES) {
                    throw new DispatcheryException("a task asked for the resource " + top + ", which holds more than "
                            + MAX_FILES + " files or 2 GiB; put what tasks need in a jar");
                }
                return FileVisitResult.CONTINUE;
            }

            private boolean isHidden(Path path) {
                return !path.equals(top) && path.getFileName().toString().startsWith(".");
            }
        });
        return files;
    }

    @Override
    public byte[] read(String path, long offset) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(FileIdentity.within(directory, path), "r")) {
            return ServedRoot.chunk(file, offset);
        }
    }

    @Override
    public void close() {}
}
