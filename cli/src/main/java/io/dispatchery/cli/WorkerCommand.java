package io.dispatchery.cli;

import io.dispatchery.api.settings.Settings;
import io.dispatchery.backend.standalone.protocol.StandaloneSettings;
import io.dispatchery.standalone.worker.Worker;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "worker",
        description = "Run a Worker of a standalone cluster, and print its URL once it has registered.")
final class WorkerCommand extends NodeCommand {
    @Option(names = "--master", paramLabel = "ADDRESS", description = "HOST[:PORT] or a URL; or several, with commas.")
    @Nullable
    String masters;

    @Option(names = "--cores", paramLabel = "N", description = "The cores to offer. By default, its processors.")
    @Nullable
    String cores;

    @Option(
            names = "--memory",
            paramLabel = "SIZE",
            description = "The heap to offer, such as 8g. By default, three quarters of its memory.")
    @Nullable
    String memory;

    @Override
    void choose(SettingOptions settings) {
        settings.with(StandaloneSettings.MASTERS, masters)
                .with(StandaloneSettings.WORKER_CORES, cores)
                .with(StandaloneSettings.WORKER_MEMORY, memory);
    }

    @Override
    void run(Settings settings, ClassLoader loader) throws InterruptedException {
        Worker worker = new Worker(settings, loader, plugins.directories());
        serve(worker.url(), worker::close);
    }
}
