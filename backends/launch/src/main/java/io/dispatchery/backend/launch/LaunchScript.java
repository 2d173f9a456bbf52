package io.dispatchery.backend.launch;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.backend.ExecutorLaunch;
import io.dispatchery.api.settings.Settings;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Lines of POSIX shell, for a host that starts executors from scripts. Users' text stays text in them. */
public final class LaunchScript {
    private static final String HOSTNAME = "{{HOSTNAME}}";

    private LaunchScript() {}

    /**
     * Replaces the shell with the executor, which also gets the shell's own arguments. The node fills in its host name.
     * The credentials are left out.
     */
    public static String exec(ExecutorLaunch launch, Settings settings, String classPath) {
        ExecutorLaunch filled = launch.fill(HOSTNAME, "");
        StringBuilder lines = new StringBuilder("dispatchery_host=$(uname -n)\n")
                .append(findJava(settings.get(NodeSettings.JAVA)))
                .append(exports(filled.environment()))
                .append("exec \"$dispatchery_java\"");
        List<String> command = new ArrayList<>(filled.command("", classPath));
        String file = LongClassPath.moveTo("/dev/fd/3", filled, command)
                .map(line -> " 3<<'END'\n" + line + "\nEND")
                .orElse("");
        command.subList(1, command.size()).forEach(word -> lines.append(' ').append(quote(word)));
        return lines.append(" \"$@\"").toString().replace(HOSTNAME, "'\"$dispatchery_host\"'") + file + "\n";
    }

    private static String findJava(String chosen) {
        if (!chosen.isEmpty()) {
            return "dispatchery_java=" + quote(chosen) + "\n";
        }
        Path own = Path.of(System.getProperty("java.home"), "bin", "java");
        return "dispatchery_java=" + quote(own.toString()) + "\n"
                + "[ -x \"$dispatchery_java\" ] || dispatchery_java=${JAVA_HOME:+$JAVA_HOME/bin/}java\n";
    }

    /** Puts these variables in the environment, by way of no command line. */
    public static String exports(Map<String, String> variables) {
        StringBuilder lines = new StringBuilder();
        variables.forEach((name, value) -> {
            if (!name.matches("[A-Za-z_][A-Za-z0-9_]*")) {
                throw new DispatcheryException("a shell cannot set the variable \"" + name
                        + "\"; in the setting executor.env, use names of letters, digits and underscores");
            }
            lines.append("export ")
                    .append(name)
                    .append('=')
                    .append(quote(value))
                    .append('\n');
        });
        return lines.toString();
    }

    /** The text as one word. */
    public static String quote(String text) {
        return "'" + text.replace("'", "'\\''") + "'";
    }
}
