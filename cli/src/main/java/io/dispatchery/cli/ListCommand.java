package io.dispatchery.cli;

import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** A command that prints something of this installation, with the plugins that the user adds to it. */
abstract class ListCommand implements Runnable {
    @Mixin
    PluginOptions plugins = new PluginOptions();

    @Spec
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    CommandSpec command;

    abstract void print(ResultStream results);

    @Override
    public final void run() {
        try (ResultStream results = Main.results(command)) {
            print(results);
        }
    }
}
