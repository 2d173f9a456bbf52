package io.dispatchery.core.executor;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.block.BlockStore;
import io.dispatchery.api.executor.ExecutorBackend;
import io.dispatchery.api.memory.MemoryAccount;
import io.dispatchery.api.memory.MemoryConsumer;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.api.settings.StandardSettings;
import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.api.task.Task;
import io.dispatchery.core.block.BlockManager;
import io.dispatchery.core.broadcast.BroadcastCache;
import io.dispatchery.core.host.HostContext;
import io.dispatchery.core.host.Interceptors;
import io.dispatchery.core.host.Teardown;
import io.dispatchery.core.host.Threads;
import io.dispatchery.core.memory.MemoryPool;
import io.dispatchery.core.memory.MemorySettings;
import io.dispatchery.core.output.OutputSender;
import io.dispatchery.core.plugin.PluginType;
import io.dispatchery.core.plugin.Plugins;
import io.dispatchery.core.rpc.RpcNode;
import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The parts of an executor that its attempts use. */
final class Services extends HostContext {
    final String executorId;

    final JobCodes codes;
    final RpcNode rpc;
    final DriverConnections driver;
    final Threads threads;
    final MemoryPool memory;
    final BlockManager blocks;
    final ValueBlocks valueBlocks;
    final BroadcastCache broadcasts;
    final ResidentObjects residents;
    final ExecutorBackend backend;
    final Interceptors interceptors;
    final long heapBytes;

    /** The sender is null if what tasks print is left alone. */
    final @Nullable OutputSender output;

    private final Map<String, Task.Provider> kinds = new HashMap<>();

    /** What it builds is closed by the teardown. The heap is this executor's share of the JVM's. */
    Services(
            HostContext host,
            ExecutorArguments arguments,
            Plugins plugins,
            JobCodes codes,
            RpcNode rpc,
            DriverConnections driver,
            Threads threads,
            long heapBytes,
            @Nullable OutputSender output,
            Teardown teardown) {
        super(host);
        Settings settings = host.settings();
        this.executorId = arguments.id();

        this.codes = codes;
        this.rpc = rpc;
        this.driver = driver;
        this.threads = threads;
        this.heapBytes = heapBytes;
        this.output = output;
        plugins.all(PluginType.TASK).forEach(kind -> kinds.put(kind.name(), kind));

        interceptors = Interceptors.start(plugins, host);
        broadcasts = new BroadcastCache(driver::bulk, threads);
        residents = new ResidentObjects(threads);

        memory = new MemoryPool(MemorySettings.capacity(settings, heapBytes));
        StoreContext storeContext = new StoreContext(host, memory);
        BlockStore.Provider stores = plugins.get(PluginType.STORE, settings.get(StandardSettings.STORE));
        BlockStore store = plugins.create(stores, () -> stores.create(storeContext));
        blocks = teardown.add(new BlockManager(
                executorId, store, stores.isShared(), rpc, driver::open, threads, settings, heapBytes));

        valueBlocks = new ValueBlocks(blocks, executorId);
        ExecutorBackend.Provider backends =
                plugins.get(PluginType.EXECUTOR_BACKEND, settings.get(StandardSettings.EXECUTOR_BACKEND));
        backend = teardown.add(
                plugins.create(backends, () -> backends.create(new BackendContext(host, arguments.cores()))));
    }

    /** No stage of the loader is left here. It may block. */
    void releaseLoader(long loaderId) {
        try (Teardown steps = new Teardown()) {
            steps.then(memory.decoded()::clear);
            steps.then(backend::renewThreads);
            steps.then(() -> codes.release(loaderId));
            steps.then(() -> broadcasts.releaseLoader(loaderId));
        }
    }

    /** The driver sends only the kinds that this executor registered with. Throws if this JVM cannot run the kind. */
    Task.Provider kind(String name) {
        Task.Provider kind = requireNonNull(kinds.get(name));
        List<String> needed = kind.javaOptions();
        if (!needed.isEmpty()
                && !ManagementFactory.getRuntimeMXBean().getInputArguments().containsAll(needed)) {
            throw new PermanentFailureException("the task kind \"" + name + "\" needs the JVM options "
                    + String.join(" ", needed) + ", and the JVM of executor " + executorId
                    + " was not started with them;"
                    + " add them to its command, or choose a backend that starts JVMs, such as process");
        }
        return kind;
    }

    private static final class StoreContext extends HostContext implements BlockStore.Context {
        private final MemoryPool memory;

        StoreContext(HostContext host, MemoryPool memory) {
            super(host);
            this.memory = memory;
        }

        @Override
        public MemoryAccount memory(MemoryConsumer consumer) {
            return memory.forStore(consumer);
        }
    }

    private static final class BackendContext extends HostContext implements ExecutorBackend.Context {
        private final int cores;

        BackendContext(HostContext host, int cores) {
            super(host);
            this.cores = cores;
        }

        @Override
        public int cores() {
            return cores;
        }
    }
}
