package io.dispatchery.api.task;

import io.dispatchery.api.plugin.Plugin;
import io.dispatchery.api.plugin.PluginContext;
import io.dispatchery.api.rpc.RpcEndpoint;
import io.dispatchery.api.serializer.Serializer;
import java.util.List;

/**
 * What one stage does for each partition. Retry, recovery, cancellation and metrics come from core.
 *
 * <ol>
 *   <li>An executor prepares a stage's task, which then runs many attempts, also at the same time. No attempt sees what
 *       another did. The executor may release the task, and prepare it again for later attempts.
 *   <li>A partition may run more than once, on any executor. Only one attempt's result, output and accumulator updates
 *       count. Effects elsewhere are named after {@link TaskContext#attemptId}. An attempt needs nothing that the
 *       driver or another attempt has left in its JVM or on its executor.
 *   <li>An attempt that cannot do its work throws. It is tried again, unless it throws {@link
 *       PermanentFailureException}.
 *   <li>An attempt ends soon after it is killed: it heeds the interrupt, {@link TaskContext#checkKilled} or {@link
 *       TaskContext#onKill}.
 *   <li>An attempt leaves no thread, process or file behind, however it ends.
 *   <li>A payload that the kind cannot read fails the job; it does not hang it.
 * </ol>
 */
@FunctionalInterface
public interface Task {
    /** Runs one attempt. Returns its result, which reaches the driver if this is the job's last stage. */
    byte[] run(TaskContext context) throws Exception;

    /** Frees what {@link Provider#prepare} made, once its attempts here have ended. */
    default void release() {}

    /** What a task is prepared with. */
    interface Context extends PluginContext {
        Serializer serializer();
    }

    /** A task kind. A stage names it. */
    interface Provider extends Plugin {
        /** Raise it when the payload changes. An executor that has its own build, of another version, is refused. */
        default int version() {
            return 1;
        }

        /** The names of the {@link RpcEndpoint}s that its tasks use. They start with every cluster that has this kind. */
        default List<String> endpoints() {
            return List.of();
        }

        /**
         * The options that an executor's JVM needs for this kind, each as one argument, such as {@code
         * --add-opens=java.base/java.nio=ALL-UNNAMED}. Backends start executors with them. In a JVM that was started
         * without them, as that of a {@code local} cluster may be, a job of this kind fails.
         */
        default List<String> javaOptions() {
            return List.of();
        }

        /** Called on the thread of the stage's first attempt. If it throws, that attempt fails. */
        Task prepare(byte[] payload, Context context) throws Exception;
    }
}
