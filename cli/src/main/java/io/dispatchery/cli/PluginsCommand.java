package io.dispatchery.cli;

import io.dispatchery.core.plugin.Plugins;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import picocli.CommandLine.Command;

@Command(name = "plugins", description = "List each plugin that is found: its type, its name and its jar.")
final class PluginsCommand extends ListCommand {
    @Override
    void print(ResultStream results) {
        Function<Plugins.Found, String> name = found -> found.plugin().name();
        List<Plugins.Found> all = Plugins.discover(OptionalBackends.all(plugins.loader()), List.of()).all().stream()
                .sorted(Comparator.comparing(Plugins.Found::type).thenComparing(name))
                .toList();
        String row = "%-" + width(all, Plugins.Found::type) + "s  %-" + width(all, name) + "s  %s";
        all.forEach(found -> results.line(row.formatted(found.type(), name.apply(found), found.origin())));
    }

    private static int width(List<Plugins.Found> all, Function<Plugins.Found, String> column) {
        return all.stream().map(column).mapToInt(String::length).max().orElse(1);
    }
}
