package io.dispatchery.core.code;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.plugin.Plugin;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What an executor process needs to know of the driver's code before it builds itself.
 *
 * @param cluster the id of the loader that the cluster was built with
 * @param providers the plugins that the executor takes from the driver, each as a loader's id, a colon and a class
 */
public record DriverCode(long cluster, String classPathStamp, List<String> providers) {
    private static final String CLUSTER = "driver:loader";
    private static final String CLASS_PATH = "driver:classpath";
    private static final String PROVIDERS = "driver:providers";

    public static DriverCode of(DriverLoaders loaders, Collection<Plugin> plugins) {
        Set<String> providers = new LinkedHashSet<>();
        for (Plugin plugin : plugins) {
            Class<?> type = plugin.getClass();
            providers.add(loaders.served(type.getClassLoader()).id + ":" + type.getName());
        }
        return new DriverCode(loaders.cluster().id(), FileIdentity.classPathStamp(), List.copyOf(providers));
    }

    /** It travels among the driver's settings, under keys that no setting has. */
    public void addTo(Map<String, String> properties) {
        properties.put(CLUSTER, Long.toString(cluster));
        properties.put(CLASS_PATH, classPathStamp);
        properties.put(PROVIDERS, String.join(" ", providers));
    }

    /** A driver of another version has left nothing, and will refuse the executor in words that say so. */
    public static DriverCode takeFrom(Map<String, String> properties) {
        String cluster = properties.remove(CLUSTER);
        String stamp = properties.remove(CLASS_PATH);
        String providers = properties.remove(PROVIDERS);
        return cluster == null || stamp == null || providers == null
                ? new DriverCode(Code.SYSTEM.id(), FileIdentity.classPathStamp(), List.of())
                : new DriverCode(
                        Long.parseLong(cluster),
                        stamp,
                        providers.isEmpty() ? List.of() : List.of(providers.split(" ")));
    }

    /** Makes the providers of the same classes that jobs see. */
    public List<Plugin> createProviders(ExecutorLoaders loaders) {
        List<Plugin> created = new ArrayList<>();
        for (String provider : providers) {
            int colon = provider.indexOf(':');
            String name = provider.substring(colon + 1);
            try {
                ClassLoader loader = loaders.loader(Long.parseLong(provider.substring(0, colon)));
                created.add((Plugin) loader.loadClass(name).getConstructor().newInstance());
            } catch (ReflectiveOperationException | LinkageError e) {
                Throwable cause = e.getCause() == null ? e : e.getCause();
                throw new DispatcheryException("cannot load the driver's plugin " + name + ": " + cause, e);
            }
        }
        return created;
    }
}
