package io.dispatchery.client.storage;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.DispatcheryException;
import java.io.IOException;
import java.nio.file.FileSystemLoopException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;

/** Finds the files that a path means: itself, those under it, or those that it matches as a glob. */
final class InputFiles {
    private static final int MOST_LISTINGS = 5;

    private final Map<Path, Version> versions = new LinkedHashMap<>();
    private final Set<Path> openDirectories = new HashSet<>();
    private final Set<Path> searched = new HashSet<>();
    private final Set<Path> strays = new HashSet<>();
    private final Set<Path> links = new HashSet<>();
    private boolean matched;
    private boolean sawWrite;

    private InputFiles() {}

    /** The absolute paths and their versions, in the order of their names. */
    static Map<Path, Version> find(Path path) {
        Location.refuseUrl(path);
        InputFiles files = list(path);
        // A listing takes time, and one that a commit overtook has parts of two outputs.
        for (int tries = 0; files.sawWrite; tries++) {
            InputFiles again = list(path);
            if (again.versions.keySet().equals(files.versions.keySet())) {
                return again.versions;
            } else if (tries == MOST_LISTINGS) {
                throw new DispatcheryException("the files of " + path
                        + " keep changing while a job writes there; read them when it has ended");
            }
            files = again;
        }
        return files.versions;
    }

    private static InputFiles list(Path path) {
        InputFiles files = new InputFiles();
        Path absolute = path.toAbsolutePath();
        try {
            if (path.toString().isEmpty()) {
                throw new DispatcheryException("the name of an input file is empty");
            } else if (!isGlob(path.toString()) || exists(absolute)) {
                Path log = Bookkeeping.tableLogAbove(absolute);
                if (log != null && Directories.exists(absolute)) {
                    throw isTable(absolute, log);
                }
                files.add(absolute);
            } else {
                files.match(requireNonNull(absolute.getRoot()), absolute, 0);
            }
            for (Path file : files.versions.keySet()) {
                files.readJournalsAbove(file);
            }
            files.dropSecondNames();
        } catch (IOException e) {
            throw FileErrors.cannotRead(path, e);
        } catch (PatternSyntaxException e) {
            throw new DispatcheryException(path + " is neither a file nor a valid glob: " + e.getDescription());
        }
        if (!files.matched) {
            throw new DispatcheryException("no file is named or matches " + path);
        }
        if (!files.strays.isEmpty()) {
            files.versions.keySet().removeIf(file -> files.strays.contains(file.normalize()));
        }
        return files;
    }

    private static boolean isGlob(String name) {
        return name.contains("*") || name.contains("?") || name.contains("[") || name.contains("{");
    }

    private static boolean exists(Path path) throws IOException {
        if (Location.isLocal(path)) {
            return Files.exists(path);
        }
        BasicFileAttributes attributes = Directories.find(path);
        return (attributes != null && !attributes.isDirectory()) || Directories.exists(path);
    }

    private void add(Path path) throws IOException {
        BasicFileAttributes attributes = Directories.find(path);
        matched = true;
        if (attributes == null || attributes.isDirectory()) {
            addDirectory(path);
        } else if (attributes.isRegularFile()) {
            versions.put(path, Version.of(path, attributes));
        } else {
            throw new DispatcheryException(
                    path + " is a pipe or a device, which tasks cannot read again; save its content to a file first");
        }
    }

    private void addDirectory(Path directory) throws IOException {
        if (!Directories.exists(directory)) {
            throw new NoSuchFileException(directory.toString());
        }
        Path real = Location.isLocal(directory) ? directory.toRealPath() : directory;
        if (!openDirectories.add(real)) {
            throw new FileSystemLoopException(directory.toString());
        }
        for (Path child : children(directory, "*", true)) {
            add(child);
        }
        openDirectories.remove(real);
    }

    /** Adds what the names of the pattern, from this index on, match under the base. */
    private void match(Path base, Path pattern, int index) throws IOException {
        if (index == pattern.getNameCount()) {
            if (exists(base)) {
                add(base);
            }
            return;
        }
        Path name = pattern.getName(index);
        String glob = Directories.nameOf(name);
        Path literal = Directories.asDirectory(base).resolve(name);
        if (!isGlob(glob) || exists(literal)) {
            match(literal, pattern, index + 1);
        } else if (!Directories.exists(base)) {
            return;
        } else if (glob.equals("**")) {
            match(base, pattern, index + 1);
            for (Path child : children(base, "*", false)) {
                if (Files.isDirectory(child, LinkOption.NOFOLLOW_LINKS)) {
                    match(child, pattern, index);
                }
            }
        } else {
            for (Path child : children(base, glob, false)) {
                match(child, pattern, index + 1);
            }
        }
    }

    /**
     * As in a shell, a name that starts with a dot matches only a glob that does. Bookkeeping is hidden likewise.
     *
     * @param whole whether the directory is read as a whole, and not through a glob that names its files
     */
    private List<Path> children(Path directory, String glob, boolean whole) throws IOException {
        PathMatcher matcher =
                glob.equals("*") ? null : directory.getFileSystem().getPathMatcher("glob:" + glob);
        List<Path> children = new ArrayList<>();
        for (Path entry : Directories.entries(directory)) {
            String name = Directories.nameOf(entry);
            if (whole && Bookkeeping.isTableLog(name)) {
                throw isTable(directory, entry);
            } else if (name.equals(Bookkeeping.TEMPORARY)
                    && Directories.find(entry.resolveSibling(Bookkeeping.SUCCESS)) == null
                    && holdsPartFile(entry)) {
                throw new DispatcheryException(
                        Location.nameOf(directory) + " holds unfinished output: it has part files"
                                + " in _temporary, and no _SUCCESS. Wait for the job that writes it, or run that again");
            } else if (Journal.isList(name)) {
                readJournal(directory);
                requireOutput(directory);
            } else if (name.startsWith(Staging.PREFIX) && Staging.isInItsOutput(entry)) {
                requireOutput(directory);
            } else if ((glob.startsWith(".") || !name.startsWith("."))
                    && (!Bookkeeping.matches(name) || Bookkeeping.matches(glob))
                    && (matcher == null
                            || matcher.matches(
                                    Location.isLocal(entry)
                                            ? entry.getFileName()
                                            : entry.getFileSystem().getPath(name)))) {
                children.add(entry);
                if (Location.isLocal(entry) && Files.isSymbolicLink(entry)) {
                    links.add(entry);
                }
            }
        }
        return children;
    }

    private static boolean holdsPartFile(Path directory) throws IOException {
        for (Path entry : Directories.entries(directory)) {
            if (Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS)
                    ? holdsPartFile(entry)
                    : Directories.nameOf(entry).startsWith(OutputDirectory.PART)) {
                return true;
            }
        }
        return false;
    }

    /** Leaves out what was reached through a link, such as {@code latest}, whose target is listed in its own right. */
    private void dropSecondNames() throws IOException {
        if (links.isEmpty()) {
            return;
        }
        // Each file is known by the real path of its directory and by its own name, which may be that of a link.
        Map<Path, Path> places = new LinkedHashMap<>();
        for (Path file : versions.keySet()) {
            Path parent = requireNonNull(file.getParent());
            Path place = parent.toRealPath().resolve(file.getFileName());
            if (isBelowLink(parent)) {
                places.putIfAbsent(place, file);
            } else {
                places.put(place, file);
            }
        }
        Set<Path> kept = new HashSet<>();
        for (Path file : places.values()) {
            if (!links.contains(file) || !places.containsKey(file.toRealPath())) {
                kept.add(file);
            }
        }
        versions.keySet().retainAll(kept);
    }

    private boolean isBelowLink(@Nullable Path path) {
        return path != null && (links.contains(path) || isBelowLink(path.getParent()));
    }

    private static DispatcheryException isTable(Path directory, Path log) {
        return new DispatcheryException(Location.nameOf(directory) + " belongs to a table whose log, "
                + Location.nameOf(log) + ", is not read, so it may hold files that were retired or never committed."
                + " Export the table, or name the files with a glob such as **/*.parquet to read them all");
    }

    /** A directory in which a write has only begun is not an empty output. */
    private void requireOutput(Path directory) throws IOException {
        sawWrite = true;
        for (Path entry : Directories.entries(directory)) {
            String name = Directories.nameOf(entry);
            if (!name.startsWith(".") && !Journal.isList(name)) {
                return;
            }
        }
        throw unfinished(directory);
    }

    /** A path may lead into the middle of an output, whose journal is then further up. */
    private void readJournalsAbove(Path file) throws IOException {
        if (!Directories.nameOf(file).startsWith(OutputDirectory.PART)) {
            return;
        }
        Path directory = file.normalize().getParent();
        while (directory != null && searched.add(directory)) {
            readJournal(directory);
            directory = Directories.nameOf(directory).contains("=") ? directory.getParent() : null;
        }
    }

    private void readJournal(Path directory) throws IOException {
        Path base = Directories.asDirectory(directory);
        Journal journal = Journal.find(base);
        if (journal != null && journal.unfinished()) {
            throw unfinished(directory);
        } else if (journal != null) {
            sawWrite = true;
            journal.strays().forEach(stray -> strays.add(base.resolve(stray).normalize()));
        }
    }

    private static DispatcheryException unfinished(Path directory) {
        return new DispatcheryException(Location.nameOf(directory) + " holds unfinished output: the job that writes it"
                + " still runs, or its driver was killed. Wait for that job, or run it again");
    }
}
