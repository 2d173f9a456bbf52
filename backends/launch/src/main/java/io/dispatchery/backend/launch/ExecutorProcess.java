package io.dispatchery.backend.launch;

import io.dispatchery.api.backend.ExecutorLaunch;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** An executor's JVM as a child of this one, with its output in a file of bounded size. Thread-safe. */
public final class ExecutorProcess {
    private static final int SIGNAL_BASE = 128;

    private final Process process;
    private final Path log;

    private ExecutorProcess(Process process, Path log) {
        this.process = process;
        this.log = log;
    }

    /**
     * Starts it with this JVM's {@code java}. Its standard input stays open until {@link #closeInput}.
     *
     * @param builder has the working directory, and the environment that the launch's variables are added to
     * @param launch a launch whose placeholders are filled in
     * @param log its file, beside which a very long class path is written
     * @param logLocation where the executor says that its log can be found
     */
    public static ExecutorProcess start(
            ProcessBuilder builder, ExecutorLaunch launch, List<Path> classPath, Path log, String logLocation)
            throws IOException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        List<String> command = new ArrayList<>(launch.command(java, classPath));
        Path arguments = log.toAbsolutePath().resolveSibling(log.getFileName() + ".classpath");
        Optional<String> line = LongClassPath.moveTo(arguments.toString(), launch, command);
        if (line.isPresent()) {
            Files.writeString(arguments, line.get(), Charset.forName(System.getProperty("native.encoding")));
        }
        builder.command(command)
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
        Map<String, String> environment = builder.environment();
        environment.putAll(launch.environment());
        environment.putAll(launch.credentials());
        environment.put(ExecutorLaunch.LOG_VARIABLE, logLocation);
        environment.put(ExecutorLaunch.LOG_FILE_VARIABLE, log.toAbsolutePath().toString());
        return new ExecutorProcess(builder.start(), log);
    }

    public ProcessHandle handle() {
        return process.toHandle();
    }

    public void closeInput() throws IOException {
        process.getOutputStream().close();
    }

    /** Waits for the process to end, and returns the reason to report: its status, and the end of its log. */
    public String awaitExit() throws InterruptedException {
        int status = process.waitFor();
        String reason = "its process exited with status " + status
                + (status > SIGNAL_BASE ? " (signal " + (status - SIGNAL_BASE) + ")" : "");
        try {
            return reason + ExecutorLog.quote(log);
        } catch (IOException unreadable) {
            return reason;
        }
    }

    /** Sends SIGTERM, at which an executor drains. Its standard input stays open. */
    public void terminate() {
        handle().destroy();
    }

    /** Ends the process by force, with whatever its tasks have started. */
    public void kill() {
        if (process.isAlive()) {
            killTree(handle());
        }
    }

    /** Does the same for a process that this JVM did not start. */
    public static void killTree(ProcessHandle root) {
        List<ProcessHandle> descendants = root.descendants().toList();
        root.destroyForcibly();
        descendants.forEach(ProcessHandle::destroyForcibly);
    }
}
