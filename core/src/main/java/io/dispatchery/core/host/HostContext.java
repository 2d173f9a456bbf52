package io.dispatchery.core.host;

import io.dispatchery.api.plugin.PluginContext;
import io.dispatchery.api.settings.Settings;
import java.nio.file.Path;

/** The context of a driver or an executor, and the base of the contexts that offer one plugin more. */
public class HostContext implements PluginContext {
    private final String applicationId;
    private final Settings settings;
    private final ClassLoader classLoader;
    private final Scratch scratch;

    public HostContext(String applicationId, Settings settings, ClassLoader classLoader, Scratch scratch) {
        this.applicationId = applicationId;
        this.settings = settings;
        this.classLoader = classLoader;
        this.scratch = scratch;
    }

    protected HostContext(HostContext base) {
        this(base, base.classLoader);
    }

    /** The same host, as the jobs of another class loader see it. */
    public HostContext(HostContext base, ClassLoader classLoader) {
        this(base.applicationId, base.settings, classLoader, base.scratch);
    }

    @Override
    public final String applicationId() {
        return applicationId;
    }

    @Override
    public final Settings settings() {
        return settings;
    }

    @Override
    public final ClassLoader classLoader() {
        return classLoader;
    }

    @Override
    public final Path scratchDirectory() {
        return scratch.get();
    }
}
