package io.dispatchery.core.driver;

import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.api.settings.StandardSettings;
import io.dispatchery.core.host.HostContext;
import io.dispatchery.core.plugin.PluginType;
import io.dispatchery.core.plugin.Plugins;
import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.WeakHashMap;

/**
 * A driver's serializer for each class loader. A serializer keeps its loader alive, so all but the cluster's are kept
 * only by the jobs that use them. Thread-safe.
 */
final class Serializers {
    private final HostContext host;
    private final Plugins plugins;
    private final Serializer.Provider provider;
    private final Serializer cluster;
    private final Map<ClassLoader, WeakReference<Serializer>> others = new WeakHashMap<>();

    Serializers(HostContext host, Plugins plugins) {
        this.host = host;
        this.plugins = plugins;
        this.provider = plugins.get(PluginType.SERIALIZER, host.settings().get(StandardSettings.SERIALIZER));
        this.cluster = plugins.create(provider, () -> provider.create(host));
    }

    Serializer of(ClassLoader loader) {
        return loader == host.classLoader() ? cluster : ofOther(loader);
    }

    private Serializer ofOther(ClassLoader loader) {
        Serializer serializer;
        synchronized (others) {
            WeakReference<Serializer> kept = others.get(loader);
            serializer = kept == null ? null : kept.get();
        }
        if (serializer == null) {
            serializer = plugins.create(provider, () -> provider.create(new HostContext(host, loader)));
            synchronized (others) {
                others.put(loader, new WeakReference<>(serializer));
            }
        }
        return serializer;
    }
}
