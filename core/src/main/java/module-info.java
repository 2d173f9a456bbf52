/** Discovery, RPC, scheduling, blocks and memory. */
module io.dispatchery.core {
    requires transitive io.dispatchery.api;
    requires jdk.unsupported;
    requires java.management;
    requires java.sql;
    requires org.slf4j;
    requires static com.google.auto.service;

    // The jar has its own copies of these.
    requires static com.esotericsoftware.kryo;
    requires static com.google.common;
    requires static org.lz4.java;
    requires static org.objenesis;

    exports io.dispatchery.core.block;
    exports io.dispatchery.core.code;
    exports io.dispatchery.core.control;
    exports io.dispatchery.core.driver;
    exports io.dispatchery.core.executor;
    exports io.dispatchery.core.host;
    exports io.dispatchery.core.jar;
    exports io.dispatchery.core.output;
    exports io.dispatchery.core.plugin;
    exports io.dispatchery.core.protocol;
    exports io.dispatchery.core.rpc;
    exports io.dispatchery.core.scheduler;
    exports io.dispatchery.core.scheduler.environment;
    exports io.dispatchery.core.settings;

    uses io.dispatchery.api.backend.SchedulerBackend.Provider;
    uses io.dispatchery.api.block.BlockStore.Provider;
    uses io.dispatchery.api.event.Listener.Provider;
    uses io.dispatchery.api.executor.ExecutorBackend.Provider;
    uses io.dispatchery.api.policy.SchedulingPolicy.Provider;
    uses io.dispatchery.api.rpc.RpcEndpoint.Provider;
    uses io.dispatchery.api.serializer.Serializer.Provider;
    uses io.dispatchery.api.task.Interceptor.Provider;
    uses io.dispatchery.api.task.Task.Provider;
    uses io.dispatchery.api.transport.Transport.Provider;

    provides io.dispatchery.api.executor.ExecutorBackend.Provider with
            io.dispatchery.core.pool.ThreadPoolBackend.Provider;
    provides io.dispatchery.api.policy.SchedulingPolicy.Provider with
            io.dispatchery.core.policy.FairPolicy,
            io.dispatchery.core.policy.FifoPolicy;
    provides io.dispatchery.api.block.BlockStore.Provider with
            io.dispatchery.core.store.MemoryStoreProvider,
            io.dispatchery.core.store.SharedStoreProvider;
    provides io.dispatchery.api.serializer.Serializer.Provider with
            io.dispatchery.core.serializer.KryoProvider;
    provides io.dispatchery.api.task.Interceptor.Provider with
            io.dispatchery.core.mdc.MdcInterceptor.Provider;
}
