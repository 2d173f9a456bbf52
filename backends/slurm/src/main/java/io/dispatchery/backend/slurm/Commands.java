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
record Commands(Supplier<Path> scratch) {
    /** Far above Slurm's own {@code MessageTimeout}, which is 10 s by default. */
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    String run(List<String> command) {
        return run(command, "", Map.of(), PATIENCE);
    }

    String run(List<String> command, String input, Map<String, String> environment) {
        return run(command, input, environment, PATIENCE);
    }

    /** Returns the standard output, or throws {@link DispatcheryException} with the command's own words. */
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
                    throw new DispatcheryException(program + " gave no answer within " + patience.toSeconds() + " s");
                }
            } finally {
                process.destroyForcibly();
            }
            if (process.exitValue() != 0) {
                throw new DispatcheryException(
                        program + " failed: " + err.text().replace("\n", "; "));
            }
            return out.text();
        } catch (IOException e) {
            throw new DispatcheryException(
                    "cannot run " + program + " (" + e.getMessage() + "); Slurm's commands must be on the PATH", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new DispatcheryException("interrupted while waiting for " + program, e);
        }
    }

    /** Defaults in the user's environment that would hide our jobs, or change what one {@code sbatch} does. */
    private static boolean misleads(String variable) {
        return variable.matches("SQUEUE_.*|SCANCEL_.*|SBATCH_(WAIT|ARRAY_INX|ERROR|MEM_PER_.*)");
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
