package io.dispatchery.api.job;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.plugin.PluginContext;
import io.dispatchery.api.rpc.RpcEnv;
import io.dispatchery.api.serializer.NotSerializable;
import io.dispatchery.api.serializer.Serializer;
import java.time.Duration;

/** Runs stage graphs of any task kind. Thread-safe. */
@NotSerializable("A task cannot use the driver. Start jobs from the driver, and use the TaskContext inside a task")
public interface Driver extends PluginContext {
    /** Starts a job and returns at once. Throws {@link DispatcheryException} if the driver is closed. */
    JobHandle submit(JobSpec job);

    /**
     * Keeps whatever output and results jobs compute for this stage, for later jobs. What is lost is computed again when
     * a job needs it.
     */
    Lease retain(Stage stage);

    /** Offers tasks a value that {@link #serializer} encoded. */
    BroadcastLease broadcast(byte[] value);

    Serializer serializer();

    /** The driver's own endpoints and connections. Its address is the driver's URL. */
    RpcEnv rpc();

    ClusterState cluster();

    /** The slots that the cluster has, or will have once the executors that were asked for have registered. */
    int parallelism();

    /** Waits for that many registered executors, or throws {@link DispatcheryException} with why they are not there. */
    void awaitExecutors(int count, Duration timeout);

    /** Stops an executor, at no cost to its tasks. The backend is asked for another. */
    void removeExecutor(String executorId, String reason);
}
