package io.dispatchery.client.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Makes a change of many files in a directory look like one step, with no rename. The driver lists the new files in {@link
 * #ADDING}, places them, and lists the old ones in {@link #REMOVING}. Deleting the first list commits. It then deletes the
 * old files and the second list. Wherever it is killed, the first list that exists names the files that are not data.
 *
 * @param writer the id of the write, or empty if its list was cut short
 * @param unfinished whether files are being added to a directory that had no output
 * @param strays the files that are not data, relative to the directory
 */
record Journal(Path directory, String writer, boolean unfinished, List<String> strays) {
    static final String ADDING = "_dispatchery_adding";
    static final String REMOVING = "_dispatchery_removing";

    private static final String REPLACES = "replaces earlier output";
    private static final String FIRST = "is the first output";
    private static final int HEADER_LINES = 2;

    static boolean isList(String name) {
        return name.equals(ADDING) || name.equals(REMOVING);
    }

    /** The change that is under way in the directory or was cut short there, if any. */
    static @Nullable Journal find(Path directory) throws IOException {
        for (String name : List.of(ADDING, REMOVING)) {
            Path file = directory.resolve(name);
            try {
                if (Location.isLocal(file) ? Files.exists(file) : Directories.find(file) != null) {
                    return parse(directory, new String(Retries.call(() -> Files.readAllBytes(file)), UTF_8), name);
                }
            } catch (NoSuchFileException e) {
                // The writer has just gone on to its next step.
            }
        }
        return null;
    }

    private static Journal parse(Path directory, String text, String name) throws IOException {
        List<String> lines =
                text.substring(0, text.lastIndexOf('\n') + 1).lines().toList();
        if (lines.size() < HEADER_LINES) {
            // No file is placed or deleted before its list is whole.
            return new Journal(directory, "", false, List.of());
        }
        List<String> strays = lines.subList(HEADER_LINES, lines.size());
        for (String stray : strays) {
            if (stray.isEmpty() || stray.startsWith("/") || ("/" + stray + "/").contains("/../")) {
                throw new FileSystemException(
                        directory.resolve(name).toString(), null, "it names a file outside its directory");
            }
        }
        return new Journal(
                directory, lines.get(0), name.equals(ADDING) && !lines.get(1).equals(REPLACES), strays);
    }

    /** Declares the files that are about to be placed. It fails if another write is at this step. */
    static void begin(Path directory, String writer, List<String> added, boolean replaces) throws IOException {
        Path file = directory.resolve(ADDING);
        byte[] text = text(writer, replaces, added);
        boolean[] tried = {false};
        Retries.call(() -> {
            Journal found = tried[0] ? find(directory) : null;
            if (found != null && (found.writer.isEmpty() || found.writer.equals(writer))) {
                Files.delete(file);
            }
            tried[0] = true;
            return Files.write(file, text, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
        });
    }

    /** Makes the placed files data, and the removed ones strays. */
    static void commit(Path directory, String writer, List<String> removed) throws IOException {
        Journal found = find(directory);
        if (found == null || !found.writer.equals(writer)) {
            throw new IOException("another write to it has begun");
        }
        if (!removed.isEmpty()) {
            Retries.call(() -> Files.write(directory.resolve(REMOVING), text(writer, true, removed)));
        }
        Directories.deleteFile(directory.resolve(ADDING));
    }

    private static byte[] text(String writer, boolean replaces, List<String> files) {
        StringBuilder text = new StringBuilder(writer + "\n" + (replaces ? REPLACES : FIRST) + "\n");
        files.forEach(file -> text.append(file).append('\n'));
        return text.toString().getBytes(UTF_8);
    }

    /** Deletes the strays and the lists, which undoes a change that was not committed and completes one that was. */
    void settle() throws IOException {
        Set<String> parents = new HashSet<>();
        for (String stray : strays) {
            Directories.deleteFile(directory.resolve(stray));
            for (int slash = stray.indexOf('/'); slash >= 0; slash = stray.indexOf('/', slash + 1)) {
                parents.add(stray.substring(0, slash));
            }
        }
        for (String parent : parents.stream().sorted(Comparator.reverseOrder()).toList()) {
            Directories.deleteIfEmpty(directory.resolve(parent));
        }
        Directories.deleteFile(directory.resolve(REMOVING));
        Directories.deleteFile(directory.resolve(ADDING));
    }
}
