package io.dispatchery.examples.program;

import io.dispatchery.api.backend.ExecutorLaunch;
import io.dispatchery.backend.launch.ExecutorLog;
import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.api.task.Task;
import io.dispatchery.api.task.TaskContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs a program in a process group of its own, which ends with the attempt. */
final class ProgramTask implements Task {
    /**
     * Leaves a watcher in the group and becomes the program. The watcher kills the whole group, orphans included, once
     * the pipe from the executor closes. That also happens when the executor is killed and can clean up nothing.
     */
    private static final String WATCHED = """
            exec 3<&0
            ( (trap '' HUP TERM; read -r _ <&3; kill -s KILL 0) & )
            exec "$@" < input 3<&-
            """;

    private static final int ERROR_TAIL_BYTES = 2_000;

    private final List<String> command = new ArrayList<>(List.of("setsid", "sh", "-c", WATCHED, "program"));

    ProgramTask(List<String> program) {
        if (program.isEmpty()) {
            throw new PermanentFailureException("the command is empty; name a program");
        }
        command.addAll(program);
    }

    @Override
    public byte[] run(TaskContext context) throws IOException, InterruptedException {
        Path directory = context.scratchDirectory();
        Path output = directory.resolve("output");
        Path errors = directory.resolve("errors");
        Files.write(directory.resolve("input"), context.argument());
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectOutput(output.toFile())
                .redirectError(errors.toFile());
        builder.environment().remove(ExecutorLaunch.SECRET_VARIABLE);
        builder.environment().put("CUDA_VISIBLE_DEVICES", String.join(",", context.resources("gpu")));

        Process process = builder.start();
        context.onCompletion(() -> end(process));
        int status = process.waitFor();
        if (status != 0) {
            throw new IOException("the program exited with status " + status + ": " + tail(errors));
        }
        context.checkResultSize(Files.size(output));
        return Files.readAllBytes(output);
    }

    private static void end(Process process) throws IOException, InterruptedException {
        // The watcher misses those that have moved to another group, as `timeout` does.
        List<ProcessHandle> descendants = process.descendants().toList();
        process.getOutputStream().close();
        process.waitFor();
        descendants.forEach(ProcessHandle::destroyForcibly);
    }

    private static String tail(Path file) throws IOException {
        return ExecutorLog.tail(file, ERROR_TAIL_BYTES).strip();
    }
}
