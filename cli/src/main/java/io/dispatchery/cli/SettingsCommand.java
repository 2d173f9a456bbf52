package io.dispatchery.cli;

import io.dispatchery.api.settings.Setting;
import io.dispatchery.core.plugin.Plugins;
import io.dispatchery.core.settings.KnownSettings;
import java.util.Comparator;
import java.util.List;
import picocli.CommandLine.Command;

/** Prints the page docs/settings.md. */
@Command(name = "settings", description = "List each setting with its default and its meaning, as Markdown.")
final class SettingsCommand extends ListCommand {
    private static final String HEAD = """
            # Settings

            Choose a setting with `set(key, value)` on the builder, or with `--set KEY=VALUE` or `--config FILE` on the
            command line. An unknown key is refused. Sizes take `k`, `m` or `g`, and durations `ms`, `s`, `m` or `h`.

            This page is made from the declarations, by `./dispatchery settings > docs/settings.md`.

            | Key | Default | Meaning |
            |---|---|---|""";

    @Override
    void print(ResultStream results) {
        List<Setting<?>> settings =
                KnownSettings.of(Plugins.discover(OptionalBackends.all(plugins.loader()), List.of()));
        results.line(HEAD);
        settings.stream()
                .sorted(Comparator.comparing(Setting::key))
                .map(SettingsCommand::row)
                .distinct()
                .forEach(results::line);
    }

    private static String row(Setting<?> setting) {
        String shownDefault = setting.defaultText().isEmpty() ? "" : "`" + cell(setting.defaultText()) + "`";
        return "| `" + setting.key() + "` | " + shownDefault + " | " + cell(setting.description()) + " |";
    }

    private static String cell(String text) {
        return text.replace("|", "\\|").replace('\n', ' ');
    }
}
