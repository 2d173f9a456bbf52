package io.dispatchery.cli;

import io.dispatchery.api.settings.Settings;
import io.dispatchery.cli.terminal.Keyboard;
import io.dispatchery.cli.terminal.TerminalProvider;
import io.dispatchery.console.log.EventLogProvider;
import io.dispatchery.console.web.KeptConsole;
import java.io.PrintWriter;
import java.util.Map;
import java.util.Optional;

/** Keeps the console of a command that has failed open until a key is pressed, or else says how to see the run. */
final class ConsoleAfterFailure {
    private final Settings settings;

    /** It is made before the command starts a driver. */
    ConsoleAfterFailure(Map<String, String> settings) {
        this.settings = Settings.of(settings);
        KeptConsole.keep();
    }

    /** The command has ended, and has printed its failure if it had one. */
    void end(boolean failed, PrintWriter messages) {
        Optional<String> address = KeptConsole.address();
        if (failed && address.isPresent()) {
            String prompt = "dispatchery: the console stays open at " + address.get() + " until you press a key";
            if (!TerminalProvider.isAtTerminal() || !Keyboard.awaitKey(prompt)) {
                messages.println("dispatchery: the console ends with this command; " + howToSeeItLater());
            }
        }
        KeptConsole.release();
    }

    private String howToSeeItLater() {
        String file = settings.get(EventLogProvider.FILE);
        String directory = settings.get(EventLogProvider.DIRECTORY);
        if (!file.isEmpty()) {
            return "to see this run again, use `dispatchery history " + file + "`";
        }
        return directory.isEmpty()
                ? "to see a run afterwards, add `--event-log FILE`, and then use `dispatchery history FILE`"
                : "to see this run again, use `dispatchery history` on its log in " + directory;
    }
}
