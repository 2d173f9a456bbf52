package io.dispatchery.cli.terminal;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;

/** The terminal on standard input. A shell reads it, since Java can wait only for a whole line. */
public final class Keyboard {
    private static final int NO_TERMINAL = 3;

    /** However it ends, it leaves the terminal as it was. It first discards what was typed before the prompt. */
    private static final String SCRIPT = """
            saved=$(stty -g 2>/dev/null) || exit %d
            trap 'stty "$saved"' EXIT
            trap exit HUP INT TERM
            stty -icanon -echo min 0 time 0
            cat
            stty min 1
            printf '%%s\\n' "$PROMPT" >&2
            dd bs=64 count=1 2>/dev/null
            """;

    private Keyboard() {}

    /** Prints the prompt on standard error and waits for a key. Returns false at once if there is no keyboard. */
    public static boolean awaitKey(String prompt) {
        ProcessBuilder builder = new ProcessBuilder("sh", "-c", SCRIPT.formatted(NO_TERMINAL))
                .inheritIO()
                .redirectOutput(Redirect.DISCARD);
        // Other users can read a command line, and the prompt may hold a token.
        builder.environment().put("PROMPT", prompt);
        try {
            Process shell = builder.start();
            Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(shell)));
            return shell.onExit().join().exitValue() != NO_TERMINAL;
        } catch (IOException noShell) {
            return false;
        }
    }

    /** The shell ends once its reader has. */
    private static void stop(Process shell) {
        shell.toHandle().destroy();
        shell.descendants().forEach(ProcessHandle::destroy);
        shell.onExit().join();
    }
}
