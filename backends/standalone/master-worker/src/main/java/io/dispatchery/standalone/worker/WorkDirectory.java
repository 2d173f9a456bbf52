package io.dispatchery.standalone.worker;

import io.dispatchery.api.settings.Settings;
import io.dispatchery.backend.launch.ExecutorProcess;
import io.dispatchery.core.host.Scratch;
import io.dispatchery.core.jar.ExecutorClassPath;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A Worker's private directory, with one inside it for each executor. */
final class WorkDirectory implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(WorkDirectory.class);
    private static final String PROCESS = "process";

    private final Scratch root;
    private final ExecutorClassPath classPath;

    /** Also removes the directories beside it that dead Workers have left. */
    WorkDirectory(Settings settings) {
        root = Scratch.in(settings, "dispatchery-worker-");
        classPath = new ExecutorClassPath(ExecutorClassPath.class, root::get);
        root.sweep(WorkDirectory::evictAll);
        // A directory that cannot be used stops the Worker's start, and not each executor's.
        var unused = root.get();
    }

    /** The Worker's own jars, of which those that are no files are copied here. */
    List<Path> classPath() throws IOException {
        return classPath.entries();
    }

    /** A new directory, whose name owes nothing to any peer. */
    Path newHome() throws IOException {
        return Files.createTempDirectory(root.get(), "executor-");
    }

    /** Notes the process that lives there, in case it is too stuck to end with its Worker. */
    static void claim(Path home, ProcessHandle process) throws IOException {
        Files.writeString(home.resolve(PROCESS), identity(process));
    }

    /** The start time tells it from a later process with the same id. */
    private static String identity(ProcessHandle process) {
        return process.pid() + " "
                + process.info().startInstant().map(Instant::toString).orElse("");
    }

    private static void evictAll(Path abandoned) {
        try (DirectoryStream<Path> homes = Files.newDirectoryStream(abandoned, "executor-*")) {
            for (Path home : homes) {
                evict(home.resolve(PROCESS));
            }
        } catch (IOException e) {
            LOG.warn("Cannot end the executors in {}: {}", abandoned, e.toString());
        }
    }

    private static void evict(Path note) throws IOException {
        String identity = Files.exists(note) ? Files.readString(note) : "";
        if (identity.matches("\\d{1,18} .+")) {
            ProcessHandle.of(Long.parseLong(identity.substring(0, identity.indexOf(' '))))
                    .filter(process -> identity(process).equals(identity))
                    .ifPresent(ExecutorProcess::killTree);
        }
    }

    static void delete(Path tree) {
        try {
            Scratch.delete(tree);
        } catch (IOException e) {
            LOG.warn("Cannot delete {}: {}", tree, e.toString());
        }
    }

    @Override
    public void close() throws IOException {
        root.close();
    }
}
