package io.dispatchery.backend.launch;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dispatchery.api.backend.ExecutorLaunch;
import java.util.List;
import java.util.Optional;

/** Gives {@code java} a class path in an argument file if it is too long for an argument, of which Linux takes 128 KiB. */
final class LongClassPath {
    private static final int LONGEST_ARGUMENT = 100_000;

    private LongClassPath() {}

    /** If the launch's command has such a class path, puts the file's name in its place, and returns the file's one line. */
    static Optional<String> moveTo(String file, ExecutorLaunch launch, List<String> command) {
        int at = launch.javaOptions().size() + 2;
        if (command.get(at).getBytes(UTF_8).length <= LONGEST_ARGUMENT) {
            return Optional.empty();
        }
        String escaped = command.set(at, "@" + file)
                .replace("\\", "\\\\")
                .replace("\"", "\\\"")
                .replace("\n", "\\n")
                .replace("\r", "\\r");
        return Optional.of('"' + escaped + '"');
    }
}
