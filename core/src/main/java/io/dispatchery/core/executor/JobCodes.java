package io.dispatchery.core.executor;

import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.api.settings.StandardSettings;
import io.dispatchery.core.code.ExecutorLoaders;
import io.dispatchery.core.host.HostContext;
import io.dispatchery.core.plugin.PluginType;
import io.dispatchery.core.plugin.Plugins;
import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * An executor's {@link JobCode} for each loader. All but the cluster's are kept only by the stages that use them, since in
 * the driver's JVM they would keep the host's loaders alive. Thread-safe.
 */
final class JobCodes {
    private final HostContext host;
    private final ExecutorLoaders loaders;
    private final Plugins plugins;
    private final Serializer.Provider serializers;
    private final JobCode cluster;
    private final Map<Long, WeakReference<JobCode>> others = new ConcurrentHashMap<>();

    JobCodes(HostContext host, long clusterId, ExecutorLoaders loaders, Plugins plugins) {
        this.host = host;
        this.loaders = loaders;
        this.plugins = plugins;
        this.serializers = plugins.get(PluginType.SERIALIZER, host.settings().get(StandardSettings.SERIALIZER));
        this.cluster = new JobCode(clusterId, host, host.classLoader(), this::start);
    }

    /** Never blocks. */
    JobCode of(long id) {
        if (id == cluster.id) {
            return cluster;
        }
        WeakReference<JobCode> kept = others.get(id);
        JobCode code = kept == null ? null : kept.get();
        if (code == null) {
            code = new JobCode(id, host, loaders.loader(id), this::start);
            others.put(id, new WeakReference<>(code));
        }
        return code;
    }

    private Serializer start(HostContext code) {
        loaders.prepare(code.classLoader());
        return plugins.create(serializers, () -> serializers.create(code));
    }

    void release(long id) {
        others.remove(id);
        loaders.release(id);
    }
}
