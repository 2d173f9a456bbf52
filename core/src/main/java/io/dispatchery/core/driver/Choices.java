package io.dispatchery.core.driver;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.backend.ExecutorLaunch;
import io.dispatchery.api.backend.SchedulerBackend;
import io.dispatchery.api.event.Listener;
import io.dispatchery.api.plugin.Plugin;
import io.dispatchery.api.rpc.RpcEndpoint;
import io.dispatchery.api.settings.Setting;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.api.settings.StandardSettings;
import io.dispatchery.api.task.Interceptor;
import io.dispatchery.api.task.Task;
import io.dispatchery.api.transport.Transport;
import io.dispatchery.core.code.DriverCode;
import io.dispatchery.core.code.DriverLoaders;
import io.dispatchery.core.executor.JvmDefaults;
import io.dispatchery.core.plugin.PluginType;
import io.dispatchery.core.plugin.Plugins;
import io.dispatchery.core.rpc.Secret;
import io.dispatchery.core.settings.ExecutorSettings;
import io.dispatchery.core.settings.KnownSettings;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;

/** A driver's plugins and settings, checked against each other before anything is started. */
record Choices(Plugins plugins, Settings settings, SchedulerBackend.Provider backend, Transport.Provider transport) {
    static Choices of(Map<String, String> given, List<Plugin> instances, ClassLoader loader) {
        Plugins plugins = Plugins.discover(loader, instances);
        KnownSettings.check(given, plugins);
        Settings settings = Settings.of(given);
        // Ports that do not fit together are refused here, and not by each executor.
        var unused = ExecutorSettings.address(settings, "");
        for (Plugin instance : instances) {
            settings = choose(instance, settings);
        }
        for (Listener.Provider listener : plugins.all(PluginType.LISTENER)) {
            if (listener.impliedBy(settings)) {
                settings = append(settings, StandardSettings.LISTENERS, listener.name());
            }
        }
        for (Task.Provider kind : plugins.all(PluginType.TASK)) {
            settings = provideFor(kind, settings);
        }
        SchedulerBackend.Provider backend = plugins.get(PluginType.BACKEND, settings.get(StandardSettings.BACKEND));
        String transport = settings.get(StandardSettings.TRANSPORT);
        settings = settings.with(StandardSettings.TRANSPORT, transport.isEmpty() ? backend.transport() : transport);
        if (settings.get(StandardSettings.CORES) == 0) {
            int executors = Math.max(1, settings.get(StandardSettings.EXECUTORS));
            settings = settings.with(StandardSettings.CORES, Integer.toString(backend.defaultCores(executors)));
        }
        if (!backend.runsInThisJvm()) {
            instances.forEach(instance -> refuseIfExecutorsNeed(instance, backend));
        }
        plugins.get(PluginType.EXECUTOR_BACKEND, settings.get(StandardSettings.EXECUTOR_BACKEND));
        return new Choices(
                plugins,
                settings,
                backend,
                plugins.get(PluginType.TRANSPORT, settings.get(StandardSettings.TRANSPORT)));
    }

    /** Handing a plugin over chooses it, unless the user named another. */
    private static Settings choose(Plugin instance, Settings settings) {
        Settings chosen = settings;
        for (Map.Entry<PluginType<?>, Setting<String>> single : Map.<PluginType<?>, Setting<String>>of(
                        PluginType.BACKEND, StandardSettings.BACKEND,
                        PluginType.EXECUTOR_BACKEND, StandardSettings.EXECUTOR_BACKEND,
                        PluginType.TRANSPORT, StandardSettings.TRANSPORT,
                        PluginType.STORE, StandardSettings.STORE,
                        PluginType.SERIALIZER, StandardSettings.SERIALIZER,
                        PluginType.POLICY, StandardSettings.POLICY)
                .entrySet()) {
            if (single.getKey().provider().isInstance(instance)
                    && chosen.find(single.getValue()).isEmpty()) {
                chosen = chosen.with(single.getValue(), instance.name());
            }
        }
        if (instance instanceof Listener.Provider) {
            chosen = append(chosen, StandardSettings.LISTENERS, instance.name());
        }
        if (instance instanceof RpcEndpoint.Provider) {
            chosen = append(chosen, StandardSettings.ENDPOINTS, instance.name());
        }
        if (instance instanceof Interceptor.Provider) {
            chosen = append(chosen, StandardSettings.INTERCEPTORS, instance.name());
        }
        return chosen;
    }

    /** Adds the endpoints and JVM options that a kind declares. The user's options come last, so they win. */
    private static Settings provideFor(Task.Provider kind, Settings settings) {
        Settings provided = settings;
        for (String endpoint : kind.endpoints()) {
            provided = append(provided, StandardSettings.ENDPOINTS, endpoint);
        }
        if (kind.javaOptions().isEmpty()) {
            return provided;
        }
        StringJoiner options = new StringJoiner(" ");
        kind.javaOptions().forEach(option -> options.add("'" + option.replace("'", "'\\''") + "'"));
        options.add(settings.asMap().getOrDefault(ExecutorSettings.JAVA_OPTIONS.key(), ""));
        return provided.with(ExecutorSettings.JAVA_OPTIONS, options.toString().strip());
    }

    private static Settings append(Settings settings, Setting<List<String>> list, String name) {
        Set<String> names = new LinkedHashSet<>(settings.get(list));
        names.add(name);
        return settings.with(list, String.join(",", names));
    }

    private static void refuseIfExecutorsNeed(Plugin instance, SchedulerBackend.Provider backend) {
        boolean needed = instance instanceof RpcEndpoint.Provider endpoint
                ? endpoint.side() == RpcEndpoint.Side.EXECUTOR
                : instance instanceof Transport.Provider
                        || PluginType.ON_EXECUTORS.stream()
                                .anyMatch(type -> type.provider().isInstance(instance));
        if (needed) {
            throw new DispatcheryException("the plugin \"" + instance.name()
                    + "\" was handed over as an object, which the executors of the backend \"" + backend.name()
                    + "\" cannot get; list it in META-INF/services instead");
        }
    }

    /** What executors inherit. It leaves out the settings that describe the driver's own machine. */
    Map<String, String> forExecutors(DriverLoaders loaders, Map<String, String> storeSettings) {
        Map<String, String> inherited = new TreeMap<>(settings.asMap());
        inherited.putAll(storeSettings);
        if (!backend.runsInThisJvm()) {
            DriverCode.of(loaders, providersForExecutors()).addTo(inherited);
            JvmDefaults.capture(settings).addTo(inherited);
        }
        inherited.remove(StandardSettings.HOST.key());
        inherited.remove(StandardSettings.PORT.key());
        inherited.remove(StandardSettings.ADVERTISED_HOST.key());
        inherited.remove(StandardSettings.ADVERTISED_PORT.key());
        inherited.remove(StandardSettings.SECRET_FILE.key());
        StringJoiner endpoints = new StringJoiner(",");
        for (String name : settings.get(StandardSettings.ENDPOINTS)) {
            if (plugins.get(PluginType.ENDPOINT, name).side() == RpcEndpoint.Side.EXECUTOR) {
                endpoints.add(name);
            }
        }
        inherited.put(StandardSettings.ENDPOINTS.key(), endpoints.toString());
        return inherited;
    }

    private List<Plugin> providersForExecutors() {
        List<Plugin> providers = new ArrayList<>();
        PluginType.ON_EXECUTORS.forEach(type -> providers.addAll(plugins.all(type)));
        providers.removeIf(provider ->
                provider instanceof RpcEndpoint.Provider endpoint && endpoint.side() == RpcEndpoint.Side.DRIVER);
        return providers;
    }

    Secret secret() {
        Optional<Secret> configured = Secret.configured(settings);
        if (configured.isEmpty() && !backend.startsExecutors()) {
            throw new DispatcheryException(
                    "the backend \"" + backend.name() + "\" needs a secret that its executors know too; put it in "
                            + ExecutorLaunch.SECRET_VARIABLE + ", or in a file named by the setting secret.file");
        }
        return configured.orElseGet(Secret::random);
    }
}
