package io.dispatchery.cli;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.settings.StandardSettings;
import io.dispatchery.cli.terminal.TerminalProvider;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.console.log.EventLogProvider;
import io.dispatchery.console.web.ConsoleProvider;
import io.dispatchery.core.settings.ExecutorSettings;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The options of every command that runs a driver, and the one place where such a command starts it. */
final class ClusterOptions {
    @Option(
            names = "--backend",
            paramLabel = "NAME",
            description = "Where executors come from: local (the default), process, or another that `plugins` lists.")
    @Nullable
    String backend;

    @Option(names = "--executors", paramLabel = "N", description = "How many executors to run.")
    @Nullable
    String executors;

    @Option(names = "--cores", paramLabel = "N", description = "How many tasks each executor runs at once.")
    @Nullable
    String cores;

    @Option(names = "--memory", paramLabel = "SIZE", description = "The heap of each executor process, such as 2g.")
    @Nullable
    String memory;

    @Option(
            names = "--event-log",
            paramLabel = "FILE",
            description = "Record the run in a new file, for `history`. A name that ends in .gz is compressed.")
    @Nullable
    String eventLog;

    @Option(names = "--console", description = "Serve a web page that shows the run, and print its address.")
    boolean console;

    @Mixin
    SettingOptions chosen = new SettingOptions();

    @Mixin
    PluginOptions plugins = new PluginOptions();

    @Spec(Spec.Target.MIXEE)
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    CommandSpec command;

    /** The settings that the options choose. Call it once, since a file may be a pipe. */
    Map<String, String> readSettings() {
        Map<String, String> settings = chosen.with(StandardSettings.BACKEND, backend)
                .with(StandardSettings.EXECUTORS, executors)
                .with(StandardSettings.CORES, cores)
                .with(StandardSettings.MEMORY, memory)
                .with(EventLogProvider.FILE, eventLog)
                .with(ConsoleProvider.ENABLED, console ? "true" : null)
                .read();
        settings.putIfAbsent(TerminalProvider.PROGRESS.key(), TerminalProvider.usualProgress());
        for (Path directory : plugins.directories()) {
            if (directory.toString().contains(",")) {
                throw new DispatcheryException("the path of a plugin cannot hold a comma; move or rename " + directory);
            }
            settings.merge(ExecutorSettings.PLUGINS.key(), directory.toString(), (before, next) -> before + "," + next);
        }
        Main.keepConsole(command, settings);
        return settings;
    }

    /** The plugins, with the backend that the settings name. */
    ClassLoader loader(Map<String, String> settings) {
        return OptionalBackends.neededBy(settings, plugins.loader());
    }

    Dispatchery start() {
        Map<String, String> settings = readSettings();
        Dispatchery.Builder builder = Dispatchery.builder().classLoader(loader(settings));
        settings.forEach(builder::set);
        Dispatchery cluster = builder.start();
        if (cluster.driver().settings().get(StandardSettings.BACKEND).equals("external")) {
            command.commandLine()
                    .getErr()
                    .println("dispatchery: waiting for executors; with the same secret, start each by:"
                            + " dispatchery executor --driver "
                            + cluster.driver().rpc().address().orElseThrow());
        }
        return cluster;
    }
}
