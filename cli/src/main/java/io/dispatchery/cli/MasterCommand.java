package io.dispatchery.cli;

import io.dispatchery.api.settings.Settings;
import io.dispatchery.api.settings.StandardSettings;
import io.dispatchery.standalone.master.Master;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "master", description = "Run the Master of a standalone cluster, and print its URL.")
final class MasterCommand extends NodeCommand {
    @Option(names = "--host", paramLabel = "HOST", description = "The address to listen on. By default loopback.")
    @Nullable
    String host;

    @Option(names = "--port", paramLabel = "PORT", description = "By default 7077. With 0, any free one.")
    @Nullable
    String port;

    @Override
    void choose(SettingOptions settings) {
        settings.with(StandardSettings.HOST, host).with(StandardSettings.PORT, port);
    }

    @Override
    void run(Settings settings, ClassLoader loader) throws InterruptedException {
        Master master = new Master(settings, loader);
        serve(master.url(), master::close);
    }
}
