package io.dispatchery.core.executor;

import io.dispatchery.api.DispatcheryException;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Starts this executor again in a child JVM, which ends with this one. */
final class Relaunch {
    private static final String MARK = "dispatchery.relaunched";

    private Relaunch() {}

    /** Whether this JVM is such a child. */
    static boolean hasHappened() {
        return Boolean.getBoolean(MARK);
    }

    static Process withOption(String option, List<String> arguments) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        for (String inherited : ManagementFactory.getRuntimeMXBean().getInputArguments()) {
            // The child reads these variables for itself, and they may hold secrets.
            if (ExecutorArguments.OPTION_VARIABLES.stream().noneMatch(name -> isIn(name, inherited))) {
                command.add(inherited);
            }
        }
        command.addAll(List.of(option, "-D" + MARK + "=true", "-D" + ExecutorMain.LIFELINE_PROPERTY + "=true"));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), ExecutorMain.class.getName()));
        command.addAll(arguments);
        try {
            return new ProcessBuilder(command)
                    .redirectOutput(Redirect.INHERIT)
                    .redirectError(Redirect.INHERIT)
                    .start();
        } catch (IOException e) {
            throw new DispatcheryException("cannot start this executor again with " + option + ": " + e, e);
        }
    }

    private static boolean isIn(String variable, String option) {
        return System.getenv()
                .getOrDefault(variable, "")
                .replaceAll("[\"']", "")
                .contains(option);
    }
}
