package io.dispatchery.cli;

import io.dispatchery.core.executor.ExecutorMain;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Makes this process an executor. */
@Command(
        name = "executor",
        description = "Run an executor for a driver whose backend is `external`.",
        footer = "%nIt needs the driver's secret, in DISPATCHERY_SECRET or by --set secret.file=FILE.")
final class ExecutorCommand implements Runnable {
    @Option(names = "--driver", required = true, paramLabel = "URL", description = "The URL that the driver printed.")
    String driver = "";

    @Option(names = "--id", paramLabel = "ID", description = "Unique among the driver's executors. By default random.")
    String id = "executor-" + Long.toHexString(ThreadLocalRandom.current().nextLong(1L << 40));

    @Option(
            names = "--cores",
            paramLabel = "N",
            description = "How many tasks it runs at once. By default, one for each processor.")
    int cores = Runtime.getRuntime().availableProcessors();

    @Option(names = "--host", paramLabel = "HOST", description = "The address to listen on for other executors.")
    @Nullable
    String host;

    @Option(names = "--app-id", paramLabel = "ID", description = "The application that the driver must be running.")
    @Nullable
    String applicationId;

    @Option(names = "--set", paramLabel = "KEY=VALUE", description = "A setting of this executor. May be repeated.")
    List<String> assignments = new ArrayList<>();

    @Mixin
    PluginOptions plugins = new PluginOptions();

    @Override
    public void run() {
        List<String> arguments =
                new ArrayList<>(List.of("--driver", driver, "--id", id, "--cores", Integer.toString(cores)));
        if (host != null) {
            arguments.addAll(List.of("--host", host));
        }
        if (applicationId != null) {
            arguments.addAll(List.of("--app-id", applicationId));
        }
        assignments.forEach(assignment -> arguments.addAll(List.of("--set", assignment)));
        plugins.directories().forEach(directory -> arguments.addAll(List.of("--plugins", directory.toString())));
        int status = ExecutorMain.run(arguments);
        // Threads and shutdown hooks that tasks left behind must not keep the process alive.
        Runtime.getRuntime().halt(status);
    }
}
