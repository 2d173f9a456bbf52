package io.dispatchery.testkit.contract;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dispatchery.api.task.Task;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** The task kind by which {@link SchedulerBackendContract} looks inside an executor. Public only for ServiceLoader. */
public final class ExecutorProbe implements Task.Provider {
    static final String KIND = "executor-probe";
    static final String VARIABLE = "CONTRACT_TEXT";
    static final String PROPERTY = "contract.text";
    static final String RESOURCE = "contract.marker";

    /** The name of a directory in {@code executor.classpath}, and of a file in it. */
    static final String USERS_ENTRY = "contract-users-entry";

    /** Four times what a pipe holds on Linux. */
    private static final int PRINTED_BYTES = 256 << 10;

    enum Action {
        READ_VARIABLE,
        READ_PROPERTY,
        READ_COMMAND_LINES,
        READ_HEAP,
        FIND_RESOURCE,
        FIND_USERS_ENTRY,
        PRINT,
        CRASH,
        FREEZE
    }

    public ExecutorProbe() {}

    @Override
    public String name() {
        return KIND;
    }

    @Override
    public Task prepare(byte[] payload, Task.Context context) {
        Action action = Action.valueOf(new String(payload, UTF_8));
        return attempt -> String.valueOf(perform(action)).getBytes(UTF_8);
    }

    private static String perform(Action action) throws IOException {
        ProcessHandle self = ProcessHandle.current();
        return switch (action) {
            case READ_VARIABLE -> System.getenv(VARIABLE);
            case READ_PROPERTY -> System.getProperty(PROPERTY);
            case READ_COMMAND_LINES -> commandLines(Stream.concat(Stream.of(self), self.parent().stream()));
            case READ_HEAP -> Long.toString(Runtime.getRuntime().maxMemory());
            case FIND_RESOURCE -> Boolean.toString(ClassLoader.getSystemResource(RESOURCE) != null);
            // Another machine does not have the directory, and can show only that it is on the class path.
            case FIND_USERS_ENTRY ->
                Boolean.toString(ClassLoader.getSystemResource(USERS_ENTRY) != null
                        || System.getProperty("java.class.path").contains(USERS_ENTRY));
            case PRINT -> {
                byte[] lines =
                        (".".repeat(127) + "\n").repeat(PRINTED_BYTES / 128).getBytes(UTF_8);
                // These stay open, as they are the process's own.
                new FileOutputStream(FileDescriptor.out).write(lines);
                new FileOutputStream(FileDescriptor.err).write(lines);
                yield "";
            }
            case CRASH -> {
                Runtime.getRuntime().halt(37);
                yield "";
            }
            case FREEZE -> {
                new ProcessBuilder("sh", "-c", "kill -STOP " + self.pid()).start();
                yield "";
            }
        };
    }

    /** The JDK cuts a long command line short, so Linux is asked directly. */
    static String commandLines(Stream<ProcessHandle> processes) {
        StringBuilder lines = new StringBuilder();
        processes.forEach(process -> {
            try {
                lines.append(new String(Files.readAllBytes(Path.of("/proc/" + process.pid() + "/cmdline")), UTF_8));
            } catch (IOException e) {
                lines.append(process.info().commandLine().orElse(""));
            }
        });
        return lines.toString();
    }
}
