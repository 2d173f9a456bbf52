package io.dispatchery.testkit.contract;

import io.dispatchery.api.plugin.PluginContext;
import io.dispatchery.api.settings.Settings;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;

/** A context for building a plugin in a test. */
public record TestContext(String applicationId, Settings settings, ClassLoader classLoader, Path scratchDirectory)
        implements PluginContext {

    public static TestContext of(Path scratchDirectory, Map<String, String> settings) {
        return new TestContext(
                "test-" + UUID.randomUUID(),
                Settings.of(settings),
                Thread.currentThread().getContextClassLoader(),
                scratchDirectory);
    }
}
