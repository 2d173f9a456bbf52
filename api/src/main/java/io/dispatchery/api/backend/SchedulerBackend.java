package io.dispatchery.api.backend;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.plugin.Plugin;
import io.dispatchery.api.plugin.PluginContext;
import io.dispatchery.api.rpc.RpcEnv;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Starts and stops executors. Core decides how many there should be, and replaces those that end. A backend never sees
 * a task, only what tasks need.
 *
 * <ol>
 *   <li>Its methods are called one at a time, on a thread that may block briefly.
 *   <li>After {@link #start}, the executor runs with the launch's heap, options, class path, arguments and
 *       environment, or the backend reports that it was refused or has exited. A checked exception from {@code start}
 *       is a refusal, and any other a failure. The executor may print any amount, so its output is read or redirected.
 *   <li>When an executor's process starts, the backend reports {@link Context#running}. When it ends, the backend
 *       reports {@link Context#exited}, with the host's own reason. Reports may be late or repeated.
 *   <li>{@link #stop} ends that executor and no other, whether it is queued, running or stuck. It does nothing for one
 *       that is unknown or has ended.
 *   <li>The secret appears on no command line, and users' text stays text.
 *   <li>{@link #close} is bounded and idempotent, and leaves no executor, thread or file.
 *   <li>An executor that is started for a profile from {@link #profileFor} has that profile's cores, heap, resources
 *       and labels. They are in its own launch, and not in the driver's template.
 *   <li>A backend that gives an executor the driver's jars gives it every entry that {@link Context#executorClassPath}
 *       has. One that copies them to other machines may leave out what an executor does not start with, and must
 *       leave out the other files of a directory, which may be a user's home.
 * </ol>
 */
public interface SchedulerBackend extends AutoCloseable {
    /** The address at which executors on other machines can reach this one. With none, the driver uses loopback. */
    default Optional<String> driverHost() {
        return Optional.empty();
    }

    /** Called once the driver listens, before the first {@link #start}. */
    default void driverStarted(DriverInfo driver) throws Exception {}

    /**
     * Says what a usual executor offers, if the backend's own settings give it more than the standard ones describe. The
     * backend sees to it that each one does. The answer is the {@code usual} of {@link #profileFor}.
     */
    default ExecutorProfile usualProfile(ExecutorProfile described) {
        return described;
    }

    /**
     * Says what executor the backend would start for these tasks. Core asks when such tasks begin
     * to wait, if {@code executors.max} is above {@code executors}. It grows the cluster for them only if the answer
     * {@linkplain ExecutorProfile#suits suits} them, and puts the answer in each {@link ExecutorLaunch} for them. If
     * this method throws, core takes {@code usual} where one such executor could start the tasks. Otherwise it asks
     * again after a pause, and a job that fails meanwhile gives the exception as its reason.
     *
     * @param usual the executor that the settings describe
     */
    default ExecutorProfile profileFor(WaitingTasks tasks, ExecutorProfile usual) throws Exception {
        return usual;
    }

    /** Asks the host for one executor, and returns without waiting for it. */
    void start(ExecutorLaunch launch) throws Exception;

    /** An executor's connection has ended, and core waits briefly for the cause. A backend that polls should look now. */
    default void disconnected(String executorId) {}

    /** Ends an executor by force. Core has asked it to stop and given it time for that, or has given up on it. */
    void stop(String executorId) throws Exception;

    @Override
    void close();

    /** What a backend is built with, and where it reports. Thread-safe; no report blocks. */
    interface Context extends PluginContext {
        /** The host has the request, and will start it later. The reason is shown for jobs that wait. */
        void queued(String executorId, String reason);

        /**
         * The host has chosen this node for it. If it ends before it registers, later launches
         * {@linkplain ExecutorLaunch#avoidedNodes avoid} the node. Report it before that end.
         */
        default void placed(String executorId, String node) {}

        /** The host will end it after this time, so core asks for its replacement ahead of that. */
        default void expires(String executorId, Duration left) {}

        /** The host has started it. It now has a limited time to register. */
        void running(String executorId);

        /** The host will end it soon. It gets no new work, and hands its blocks to others. */
        void draining(String executorId, Duration notice);

        void exited(String executorId, ExitCause cause);

        /**
         * The host will not start it for now, as at a quota, and core asks again for {@code executor.refusal.timeout}. If the host
         * would never start one like it, report that it has {@linkplain ExitCause#failed failed}.
         */
        default void refused(String executorId, String reason) {
            exited(executorId, ExitCause.preempted(reason));
        }

        /** For a host that records a final status: why the job that ended last failed, unless it succeeded. */
        default Optional<String> failure() {
            return Optional.empty();
        }

        /**
         * The jars and directories that an executor's JVM needs, by their absolute paths on this machine. They are right
         * however Dispatchery was loaded: jars within a fat jar are copied to the scratch directory. Ask before each
         * start, since that copies them again if a cleaner of temporary files has deleted them.
         */
        default List<Path> executorClassPath() throws IOException {
            throw new DispatcheryException("this context does not know the class path of an executor");
        }

        /** Runs an executor in this JVM until the result is closed. Core reports on it. */
        AutoCloseable startInThisJvm(ExecutorLaunch launch);

        /** A node for talking to a cluster manager that has a secret of its own. It is closed after the backend. */
        RpcEnv openRpc(String secret);
    }

    /** Chosen by the setting {@code backend}. */
    interface Provider extends Plugin {
        /** The transport to use, unless the user chooses one. */
        default String transport() {
            return "netty";
        }

        /** False if someone else starts the executors, so that core asks for none. */
        default boolean startsExecutors() {
            return true;
        }

        /** Whether executors run in the driver's JVM, where they can use plugins that were handed over as objects. */
        default boolean runsInThisJvm() {
            return false;
        }

        /** The slots of each executor, unless the user chooses. */
        default int defaultCores(int executors) {
            return 1;
        }

        SchedulerBackend create(Context context) throws Exception;
    }
}
