package io.dispatchery.api.job;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.plugin.PluginContext;
import io.dispatchery.api.rpc.RpcEnv;
import io.dispatchery.api.serializer.NotSerializable;
import io.dispatchery.api.serializer.Serializer;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs stage graphs of any task kind. Thread-safe. */
@NotSerializable("A task cannot use the driver. Start jobs from the driver, and use the TaskContext inside a task")
public interface Driver extends PluginContext {
    /**
     * Starts a job and returns at once, or once the scheduler has caught up with a flood of them. Throws {@link
     * DispatcheryException} if the driver is closed.
     */
    JobHandle submit(JobSpec job);

    /**
     * The job as the interceptors leave it on this thread, for a job that another thread is to submit on this one's behalf.
     * They see it again then.
     */
    default JobSpec intercept(JobSpec job) {
        return job;
    }

    /**
     * Keeps whatever output and results jobs compute for this stage, for later jobs. What is lost is computed again when
     * a job needs it. The stage and its inputs get the classes of {@link #jobClassLoader}, unless they are in use.
     */
    Lease retain(Stage stage);

    /** As {@link #retain(Stage)}, with the classes of this loader, whichever job has the stage computed. */
    default Lease retain(Stage stage, ClassLoader loader) {
        return retain(stage);
    }

    /** Offers tasks a value that {@link #serializer} encoded. */
    BroadcastLease broadcast(byte[] value);

    /** Offers tasks the value as it is now. Its encoding need not fit the heap. */
    default BroadcastLease broadcast(@Nullable Object value, Serializer serializer) {
        return broadcast(serializer.serialize(value));
    }

    /**
     * Moves bytes that are seldom needed off the heap, if there is disk for them. The result reads them back, from any
     * thread, until the driver is closed. They are freed once it is no longer reachable.
     */
    default Supplier<byte[]> spill(byte[] bytes) {
        return () -> bytes;
    }

    /** The serializer for the classes of {@link #jobClassLoader}. */
    Serializer serializer();

    /** The serializer for the jobs that have this loader's classes. */
    default Serializer serializer(ClassLoader loader) {
        return serializer();
    }

    /**
     * The loader of a job that this thread submits and that names none. It is the thread's context class loader, unless
     * that is a parent of the {@linkplain #classLoader cluster's} or cannot see Dispatchery.
     */
    default ClassLoader jobClassLoader() {
        return classLoader();
    }

    /** Gives the scheduler's loop, for a host that starts many small jobs as others end. */
    default SchedulerLoop loop() {
        throw new UnsupportedOperationException();
    }

    /** The driver's own endpoints and connections. Its address is the driver's URL. */
    RpcEnv rpc();

    ClusterState cluster();

    /** The slots that the cluster has, or will have once the executors that were asked for have registered. */
    int parallelism();

    /** Waits for that many registered executors, or throws {@link DispatcheryException} with why they are not there. */
    void awaitExecutors(int count, Duration timeout);

    /** Stops an executor, at no cost to its tasks. The backend is asked for another. */
    void removeExecutor(String executorId, String reason);

    /**
     * Replaces the settings {@code executors} and {@code executors.max}, and returns at once. Executors are asked for, or
     * the least busy are drained. Throws {@link DispatcheryException} if the backend cannot have that many.
     *
     * @param least from 0 to {@code most}
     * @param most 1 or more
     */
    default void resize(int least, int most) {
        throw new DispatcheryException("this driver cannot change the number of its executors");
    }
}
