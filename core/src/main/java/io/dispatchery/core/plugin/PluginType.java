package io.dispatchery.core.plugin;

import io.dispatchery.api.backend.SchedulerBackend;
import io.dispatchery.api.block.BlockStore;
import io.dispatchery.api.event.Listener;
import io.dispatchery.api.executor.ExecutorBackend;
import io.dispatchery.api.plugin.Plugin;
import io.dispatchery.api.policy.SchedulingPolicy;
import io.dispatchery.api.rpc.RpcEndpoint;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.api.task.Interceptor;
import io.dispatchery.api.task.Task;
import io.dispatchery.api.transport.Transport;
import java.util.List;

/**
 * One of the service-provider interfaces.
 *
 * @param label what users call it
 */
public record PluginType<P extends Plugin>(String label, Class<P> provider) {
    public static final PluginType<SchedulerBackend.Provider> BACKEND =
            new PluginType<>("backend", SchedulerBackend.Provider.class);
    public static final PluginType<ExecutorBackend.Provider> EXECUTOR_BACKEND =
            new PluginType<>("executor backend", ExecutorBackend.Provider.class);
    public static final PluginType<Transport.Provider> TRANSPORT =
            new PluginType<>("transport", Transport.Provider.class);
    public static final PluginType<Task.Provider> TASK = new PluginType<>("task kind", Task.Provider.class);
    public static final PluginType<RpcEndpoint.Provider> ENDPOINT =
            new PluginType<>("endpoint", RpcEndpoint.Provider.class);
    public static final PluginType<BlockStore.Provider> STORE = new PluginType<>("store", BlockStore.Provider.class);
    public static final PluginType<Serializer.Provider> SERIALIZER =
            new PluginType<>("serializer", Serializer.Provider.class);
    public static final PluginType<SchedulingPolicy.Provider> POLICY =
            new PluginType<>("policy", SchedulingPolicy.Provider.class);
    public static final PluginType<Listener.Provider> LISTENER = new PluginType<>("listener", Listener.Provider.class);

    public static final PluginType<Interceptor.Provider> INTERCEPTOR =
            new PluginType<>("interceptor", Interceptor.Provider.class);

    public static final List<PluginType<?>> ALL = List.of(
            BACKEND, EXECUTOR_BACKEND, TRANSPORT, TASK, ENDPOINT, STORE, SERIALIZER, POLICY, LISTENER, INTERCEPTOR);

    /** An executor uses these types of plugin once it is connected. */
    public static final List<PluginType<?>> ON_EXECUTORS =
            List.of(EXECUTOR_BACKEND, TASK, ENDPOINT, STORE, SERIALIZER, INTERCEPTOR);

    /** The name of the resources that list its providers. */
    public String listName() {
        return "META-INF/services/" + provider.getName();
    }
}
