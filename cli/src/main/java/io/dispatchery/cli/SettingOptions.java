package io.dispatchery.cli;

import io.dispatchery.api.settings.Setting;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that choose any setting. A named option overrides {@code --set}, which overrides {@code --config}. */
final class SettingOptions {
    @Option(
            names = "--set",
            paramLabel = "KEY=VALUE",
            description = "A setting; `settings` lists them. May be repeated.")
    List<String> assignments = new ArrayList<>();

    @Option(
            names = "--config",
            paramLabel = "FILE",
            description = "A file with a KEY=VALUE on each line. The other options override it.")
    List<Path> configs = new ArrayList<>();

    private final Map<String, String> named = new LinkedHashMap<>();

    /** Takes the value of a named option, if it was given. */
    SettingOptions with(Setting<?> setting, @Nullable String value) {
        if (value != null) {
            named.put(setting.key(), value);
        }
        return this;
    }

    /** Call it once, since a file may be a pipe. */
    Map<String, String> read() {
        Map<String, String> settings = Assignments.read(configs, assignments);
        settings.putAll(named);
        return settings;
    }
}
