package io.dispatchery.core.plugin;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.plugin.Plugin;
import io.dispatchery.api.task.Task;
import io.dispatchery.api.transport.Transport;
import io.dispatchery.core.jar.ClassLoaders;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The providers that one driver or executor can choose from. Immutable. */
public final class Plugins {
    private final List<Found> found;

    private Plugins(List<Found> found) {
        this.found = List.copyOf(found);
    }

    /** A provider, with the label of its type. */
    public record Found(String type, Plugin plugin, boolean handedOver) {
        public String origin() {
            return handedOver ? "an instance of " + plugin.getClass().getName() : Discovery.originOf(plugin.getClass());
        }
    }

    /** Finds every provider in the loader. An instance takes the place of a provider with its type and name. */
    public static Plugins discover(ClassLoader loader, List<Plugin> instances) {
        return discover(loader, instances, PluginType.ALL);
    }

    public static Plugins discover(ClassLoader loader, List<Plugin> instances, List<PluginType<?>> types) {
        for (Plugin instance : instances) {
            if (types.stream().noneMatch(type -> type.provider().isInstance(instance))) {
                throw new DispatcheryException(instance.getClass().getName()
                        + " implements none of the provider interfaces; hand over a provider, such as a Task.Provider");
            }
        }
        List<Found> found = new ArrayList<>();
        for (PluginType<?> type : types) {
            Map<String, Found> byName = byName(Discovery.load(type, loader));
            List<Found> handed = new ArrayList<>();
            for (Plugin instance : instances) {
                if (type.provider().isInstance(instance)) {
                    handed.add(new Found(type.label(), instance, true));
                }
            }
            byName.putAll(byName(handed));
            found.addAll(byName.values());
        }
        return new Plugins(found);
    }

    private static Map<String, Found> byName(List<Found> candidates) {
        Map<String, Found> byName = new TreeMap<>();
        for (Found candidate : candidates) {
            Found other = byName.put(candidate.plugin().name(), candidate);
            if (other != null) {
                throw new DispatcheryException(
                        "the " + candidate.type() + " \"" + candidate.plugin().name() + "\" is provided twice, by "
                                + other.origin() + " and by " + candidate.origin() + "; remove one");
            }
        }
        return byName;
    }

    /** These and the others, which are of other types. */
    public Plugins and(Plugins others) {
        List<Found> both = new ArrayList<>(found);
        both.addAll(others.found);
        return new Plugins(both);
    }

    /** The plugins are sorted by type, and then by name. */
    public List<Found> all() {
        return found;
    }

    public <P extends Plugin> List<P> all(PluginType<P> type) {
        List<P> providers = new ArrayList<>();
        for (Found candidate : found) {
            if (candidate.type().equals(type.label())) {
                providers.add(type.provider().cast(candidate.plugin()));
            }
        }
        return providers;
    }

    /** The provider with this name, or an error that lists the names that there are. */
    public <P extends Plugin> P get(PluginType<P> type, String name) {
        for (P provider : all(type)) {
            if (provider.name().equals(name)) {
                return provider;
            }
        }
        throw missing(type, "\"" + name + "\"");
    }

    public Transport.Provider transportFor(URI address) {
        for (Transport.Provider provider : all(PluginType.TRANSPORT)) {
            if (provider.scheme().equals(address.getScheme())) {
                return provider;
            }
        }
        throw missing(PluginType.TRANSPORT, "for the address " + address);
    }

    private DispatcheryException missing(PluginType<?> type, String which) {
        String names = all(type).stream().map(Plugin::name).collect(Collectors.joining(", "));
        return new DispatcheryException("no " + type.label() + " " + which + " (found: "
                + (names.isEmpty() ? "none" : names) + "); check the name, or add its jar to the class path");
    }

    public Map<String, Integer> taskVersions() {
        Map<String, Integer> versions = new TreeMap<>();
        for (Task.Provider kind : all(PluginType.TASK)) {
            versions.put(kind.name(), kind.version());
        }
        return versions;
    }

    /** Calls a provider's factory. A failure that was not written for the user gets the plugin's name and jar. */
    public <T> T create(Plugin provider, Callable<T> factory) {
        Thread thread = Thread.currentThread();
        ClassLoader before = thread.getContextClassLoader();
        try {
            thread.setContextClassLoader(contextLoaderFor(provider, before));
            return factory.call();
        } catch (DispatcheryException e) {
            throw e;
        } catch (Exception | LinkageError e) {
            Found culprit = found.stream()
                    .filter(f -> f.plugin() == provider)
                    .findFirst()
                    .orElseThrow();
            throw new DispatcheryException(
                    "the " + culprit.type() + " \"" + provider.name() + "\" from " + culprit.origin()
                            + " failed to start: " + e,
                    e);
        } finally {
            thread.setContextClassLoader(before);
        }
    }

    /** A plugin's libraries look for their parts in the context class loader, which must have the plugin's own. */
    public static @Nullable ClassLoader contextLoaderFor(Plugin provider, @Nullable ClassLoader usual) {
        ClassLoader own = provider.getClass().getClassLoader();
        return own == Plugin.class.getClassLoader() || (usual != null && ClassLoaders.isAncestorOrSelf(own, usual))
                ? usual
                : own;
    }
}
