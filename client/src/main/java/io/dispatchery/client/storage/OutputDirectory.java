package io.dispatchery.client.storage;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.plugin.DaemonThreads;
import io.dispatchery.client.io.FilePaths;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.LoggerFactory;

/**
 * The driver's side of a directory of part files. Attempts write to a {@link Staging} directory, and the winners' files
 * are published in one step: a new local directory by a rename, and any other by a {@link Journal}.
 */
public final class OutputDirectory {
    static final String PART = "part-";

    private static final int LEAST_DIGITS = 5;
    private static final int PARALLEL_COPIES = 8;

    private final Path directory;
    private final boolean replacing;
    private final String extension;
    private final boolean appearsByRename;
    private final String id =
            HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextInt());
    private final Staging staging;

    /** Clears what a killed write left, and refuses a directory that holds what must not be lost. */
    public OutputDirectory(Path target, boolean replacing, String extension) {
        Location.refuseUrl(target);
        if (target.toString().isEmpty()) {
            throw new DispatcheryException("the name of the output directory is empty");
        }
        this.directory = Directories.asDirectory(target.toAbsolutePath());
        this.replacing = replacing;
        this.extension = extension;
        try {
            BasicFileAttributes found = Directories.find(target.toAbsolutePath());
            if (found != null && !found.isDirectory()) {
                throw new DispatcheryException(name() + " is a file; name a new or an empty directory for the output");
            }
            // One that exists is filled and never replaced: it may be a mount point, or have an owner and rights to
            // keep.
            appearsByRename = found == null && Location.isLocal(directory);
            Path home = appearsByRename ? requireNonNull(directory.getParent()) : directory;
            if (Location.isInZip(directory)) {
                // Only one JVM can write to a zip file.
                home = Directories.asDirectory(
                        requireNonNull(FilePaths.of(Location.zipOf(directory)).getParent()));
            }
            Path log = replacing ? Bookkeeping.tableLogAbove(directory) : null;
            if (log != null) {
                throw isTable(log);
            }
            Journal journal = Journal.find(directory);
            oldFiles(journal == null ? Set.of() : Set.copyOf(journal.strays()), false);
            Staging.deleteStale(home, directory);
            if (journal != null) {
                journal.settle();
            }
            staging = new Staging(home, directory, id);
        } catch (IOException e) {
            throw cannotWrite(e);
        }
    }

    public Staging.Address staging() {
        return staging.address();
    }

    /** The files that the new output replaces, relative to the directory. It refuses any that it may not replace. */
    private List<String> oldFiles(Set<String> strays, boolean begun) throws IOException {
        List<String> files = new ArrayList<>();
        addFiles(directory, "", files);
        files.removeAll(strays);
        for (String file : files) {
            if (!replacing && begun) {
                throw new FileAlreadyExistsException(directory.resolve(file).toString());
            } else if (!replacing) {
                throw new DispatcheryException("the output directory " + name() + " is not empty (it holds " + file
                        + "); name a new or an empty one, or write with a sink that is replacing()");
            } else if (!OutputNames.isOutput(file, extension)) {
                throw new DispatcheryException(
                        "the output directory " + name() + " holds " + file
                                + ", which is not a job's output, so nothing is replaced; move it away, or name another directory");
            }
        }
        return files;
    }

    /** Lists no further than the first directory that is no part of an output, which may be a whole disk. */
    private void addFiles(Path parent, String prefix, List<String> files) throws IOException {
        for (Path entry : Directories.entries(parent)) {
            String name = Directories.nameOf(entry);
            if (name.startsWith(Staging.PREFIX) || Journal.isList(name)) {
                continue;
            } else if (replacing && Bookkeeping.isTableLog(name)) {
                throw isTable(entry);
            }
            boolean isDirectory = Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS);
            if (isDirectory && (name.contains("=") || (replacing && OutputNames.isInScratch(prefix + name)))) {
                addFiles(entry, prefix + name + "/", files);
            } else {
                files.add(prefix + name + (isDirectory ? "/" : ""));
            }
        }
    }

    private DispatcheryException isTable(Path log) {
        return new DispatcheryException(
                "the output directory " + name() + " belongs to a table with the log " + Location.nameOf(log)
                        + ", whose history would be lost, so nothing is replaced; name another directory");
    }

    /** Publishes the files of these attempts, one for each partition in order. After a failure, call {@link #discard}. */
    public void publish(List<PartFiles> winners) {
        try {
            if (appearsByRename) {
                Path ready = staging.makeDirectory("ready");
                place(names(winners, PART, extension), ready);
                Files.move(ready, directory, StandardCopyOption.ATOMIC_MOVE);
            } else {
                List<String> old = oldFiles(Set.of(), true);
                // New files need names of their own, since the old ones stay until the commit.
                Map<String, String> names = names(winners, old.isEmpty() ? PART : PART + id + "-", extension);
                Directories.create(directory);
                Journal.begin(directory, id, List.copyOf(names.keySet()), !old.isEmpty());
                place(names, directory);
                Journal.commit(directory, id, old);
            }
        } catch (IOException e) {
            throw cannotWrite(e);
        }
        discard();
    }

    /** The staged name of each file, by its name in the output. */
    private static Map<String, String> names(List<PartFiles> winners, String prefix, String extension) {
        int digits = Math.max(LEAST_DIGITS, Integer.toString(winners.size() - 1).length());
        Map<String, String> names = new LinkedHashMap<>();
        for (PartFiles winner : winners) {
            String number = Integer.toString(winner.partition());
            String name = prefix + "0".repeat(digits - number.length()) + number + extension;
            for (int i = 0; i < winner.directories().size(); i++) {
                names.put(
                        winner.directories().get(i) + name,
                        PartFiles.stagedName(winner.attempt(), winner.partition(), i));
            }
        }
        return names;
    }

    private void place(Map<String, String> names, Path base) throws IOException {
        Set<String> made = new HashSet<>();
        List<Callable<Path>> copies = new ArrayList<>();
        for (Map.Entry<String, String> name : names.entrySet()) {
            String parent = name.getKey().substring(0, name.getKey().lastIndexOf('/') + 1);
            if (!parent.isEmpty() && made.add(parent)) {
                Directories.create(base.resolve(parent));
            }
            Path target = base.resolve(name.getKey());
            if (Location.isLocal(base) || Location.isInZip(base)) {
                staging.place(name.getValue(), target);
            } else {
                copies.add(() -> {
                    staging.place(name.getValue(), target);
                    return target;
                });
            }
        }
        if (!copies.isEmpty()) {
            runAll(copies);
        }
    }

    /** Returns or throws only when no copy runs any more, so that none lands after the change is undone. */
    private static void runAll(List<Callable<Path>> copies) throws IOException {
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        ExecutorService pool = Executors.newFixedThreadPool(
                PARALLEL_COPIES, work -> DaemonThreads.create("dispatchery-publish", loader, work));
        AtomicBoolean failed = new AtomicBoolean();
        List<CompletableFuture<Void>> running = new ArrayList<>();
        for (Callable<Path> copy : copies) {
            running.add(CompletableFuture.runAsync(
                    () -> {
                        try {
                            if (!failed.get()) {
                                copy.call();
                            }
                        } catch (Exception e) {
                            failed.set(true);
                            throw new CompletionException(e);
                        }
                    },
                    pool));
        }
        pool.shutdown();
        try {
            CompletableFuture.allOf(running.toArray(CompletableFuture<?>[]::new))
                    .join();
        } catch (CompletionException e) {
            throw Retries.checked(e);
        }
    }

    /** Deletes all that is not published output. What it cannot delete, the next write does. */
    public void discard() {
        try {
            Journal journal = appearsByRename ? null : Journal.find(directory);
            if (journal != null && journal.writer().equals(id)) {
                journal.settle();
            }
        } catch (IOException e) {
            LoggerFactory.getLogger(OutputDirectory.class)
                    .warn("cannot clear up in {}: {}", name(), FileErrors.reason(e));
        }
        staging.delete();
    }

    private String name() {
        return Location.nameOf(directory);
    }

    private DispatcheryException cannotWrite(IOException failure) {
        return new DispatcheryException("cannot write to " + name() + ": " + FileErrors.reason(failure), failure);
    }
}
