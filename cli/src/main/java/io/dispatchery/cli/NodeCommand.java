package io.dispatchery.cli;

import io.dispatchery.api.settings.Settings;
import io.dispatchery.backend.standalone.protocol.StandaloneSettings;
import java.net.URI;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** A command that is part of a standalone cluster, or talks to one. */
@Command(footer = "%nIt needs the cluster's secret, in " + StandaloneSettings.SECRET_VARIABLE + " or by --secret-file.")
abstract class NodeCommand implements Callable<Integer> {
    @Option(names = "--secret-file", paramLabel = "FILE", description = "A file with the cluster's secret.")
    @Nullable
    String secretFile;

    @Mixin
    SettingOptions chosen = new SettingOptions();

    @Mixin
    PluginOptions plugins = new PluginOptions();

    @Spec
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    CommandSpec command;

    /** Hands over the values of the command's own options. */
    abstract void choose(SettingOptions settings);

    abstract void run(Settings settings, ClassLoader loader) throws InterruptedException;

    @Override
    public final Integer call() throws InterruptedException {
        choose(chosen.with(StandaloneSettings.SECRET_FILE, secretFile));
        Map<String, String> settings = chosen.read();
        run(Settings.of(settings), OptionalBackends.neededBy(settings, plugins.loader()));
        return ExitCode.OK;
    }

    /** Prints the URL, and runs until a signal ends the process. */
    final void serve(URI url, Runnable close) throws InterruptedException {
        Runtime.getRuntime().addShutdownHook(new Thread(close, "shutdown"));
        try (ResultStream results = Main.results(command)) {
            results.line(url.toString());
        }
        new CountDownLatch(1).await();
    }
}
