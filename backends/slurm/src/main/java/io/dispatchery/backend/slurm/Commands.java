package io.dispatchery.backend.slurm;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dispatchery.api.DispatcheryException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Runs Slurm's commands. Their streams are files, so that the one wait has a deadline. */
class Commands {
    /** Far above Slurm's own {@code MessageTimeout}, which is 10 s by default. */
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private final Supplier<Path> scratch;

    Commands(Supplier<Path> scratch) {
        this.scratch = scratch;
    }

    String run(List<String> command) {
        return run(command, "", Map.of(), PATIENCE);
    }

    String run(List<String> command, String input, Map<String, String> environment) {
        return run(command, input, environment, PATIENCE);
    }

    /** Returns the standard output, or throws {@link Failure} with the command's own words. */
    String run(List<String> command, String input, Map<String, String> environment, Duration patience) {
        String program = command.get(0);
        try (Temporary in = new Temporary(scratch.get());
                Temporary out = new Temporary(scratch.get());
                Temporary err = new Temporary(scratch.get())) {
            ProcessBuilder builder = new ProcessBuilder(command)
                    .redirectInput(Files.writeString(in.path, input).toFile())
                    .redirectOutput(out.path.toFile())
                    .redirectError(err.path.toFile());
            builder.environment().keySet().removeIf(Commands::misleads);
            builder.environment().putAll(environment);
            Process process = builder.start();
            try {
                if (!process.waitFor(patience.toMillis(), TimeUnit.MILLISECONDS)) {
                    throw new Failure(program + " gave no answer within " + patience.toSeconds() + " s");
                }
            } finally {
                process.destroyForcibly();
            }
            if (process.exitValue() != 0) {
                throw new Failure(program + " failed: " + err.text().replace("\n", "; "));
            }
            return out.text();
        } catch (IOException e) {
            throw new Failure(
                    "cannot run " + program + " (" + e.getMessage() + "); Slurm's commands must be on the PATH");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new DispatcheryException("interrupted while waiting for " + program, e);
        }
    }

    /** The variables that would hide our jobs, change what one {@code sbatch} does, or pass for a job's own GPUs. */
    private static boolean misleads(String variable) {
        return variable.matches("SQUEUE_.*|SCANCEL_.*|SLURM_CLUSTERS|SBATCH_(WAIT|ARRAY_INX|ERROR|MEM_PER_.*)")
                || Gpus.VARIABLES.contains(variable);
    }

    /** A command has not done what it was asked. */
    static final class Failure extends DispatcheryException {
        private static final long serialVersionUID = 1;

        Failure(String message) {
            super(message);
        }
    }

    private static final class Temporary implements AutoCloseable {
        final Path path;

        Temporary(Path directory) throws IOException {
            path = Files.createTempFile(directory, "slurm-", "");
        }

        String text() throws IOException {
            return new String(Files.readAllBytes(path), UTF_8).strip();
        }

        @Override
        public void close() throws IOException {
            Files.deleteIfExists(path);
        }
    }
}
