package io.dispatchery.testkit.contract;

import io.dispatchery.api.plugin.PluginContext;
import io.dispatchery.api.settings.Settings;
import java.nio.file.Path;

/** The base of a context that offers one plugin more than another context does. */
abstract class ForwardingContext implements PluginContext {
    private final PluginContext base;

    ForwardingContext(PluginContext base) {
        this.base = base;
    }

    @Override
    public final String applicationId() {
        return base.applicationId();
    }

    @Override
    public final Settings settings() {
        return base.settings();
    }

    @Override
    public final ClassLoader classLoader() {
        return base.classLoader();
    }

    @Override
    public final Path scratchDirectory() {
        return base.scratchDirectory();
    }
}
