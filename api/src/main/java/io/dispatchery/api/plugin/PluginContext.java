package io.dispatchery.api.plugin;

import io.dispatchery.api.settings.Settings;
import java.nio.file.Path;

/** What the driver or executor that hosts a plugin offers it. Safe to use from any thread. */
public interface PluginContext {
    /** Letters, digits and hyphens; unique to one driver. */
    String applicationId();

    Settings settings();

    /** The loader of the user's classes: the job's for a task or a serializer, and otherwise the cluster's. */
    ClassLoader classLoader();

    /**
     * A directory that only this user can read. It is made on first use and deleted when the host ends. Ask for it before
     * each new file, since that makes it again if a cleaner of temporary files has deleted it.
     */
    Path scratchDirectory();
}
