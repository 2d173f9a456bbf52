package io.dispatchery.api.task;

import io.dispatchery.api.plugin.Plugin;
import io.dispatchery.api.plugin.PluginContext;
import io.dispatchery.api.serializer.Serializer;

/**
 * What one stage does for each partition. Retry, recovery, cancellation and metrics come from core.
 *
 * <ol>
 *   <li>A task is prepared once for each stage and executor, and then runs many attempts, also at the same time. No
 *       attempt sees what another did.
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

    /** Frees what {@link Provider#prepare} made, once the stage is over and its attempts here have ended. */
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

        /** Called on the thread of the stage's first attempt. If it throws, that attempt fails. */
        Task prepare(byte[] payload, Context context) throws Exception;
    }
}
