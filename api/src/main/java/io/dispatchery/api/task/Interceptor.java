package io.dispatchery.api.task;

import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.plugin.Plugin;
import io.dispatchery.api.plugin.PluginContext;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Wraps every attempt of every task kind, as with a logging context, a trace span or a user's identity. The driver and
 * each executor have an instance. Thread-safe.
 *
 * <ol>
 *   <li>The driver calls {@link #onSubmit} on the thread that submits a job. If it throws, so does the submission.
 *   <li>An executor calls {@link #intercept} on the thread of each attempt. The first in the setting {@code
 *       interceptors} is the outermost.
 *   <li>{@link #intercept} calls {@link Attempt#run} once, on that thread, or else throws. If it throws, or returns
 *       without that call, the attempt fails.
 *   <li>It cannot hide a failure: an attempt whose task threw has failed, even if the exception is caught.
 * </ol>
 */
@FunctionalInterface
public interface Interceptor {
    /**
     * Returns the job with more properties, such as the caller's context, or with other options, such as its tenant's group.
     * Its stage, its partitions and its class loader, which is never null here, must stay as they are.
     */
    default JobSpec onSubmit(JobSpec job) {
        return job;
    }

    /** The thread's context class loader is the job's. */
    void intercept(TaskContext context, Attempt attempt) throws Exception;

    /** What is wrapped. */
    interface Attempt {
        /**
         * Prepares the task if need be, runs it, and closes what it handed to {@link TaskContext#onCompletion}. Throws
         * what those throw. An {@link AsyncTask} is only started.
         */
        void run() throws Exception;

        /**
         * Calls the action once the outcome is known, that of an {@link AsyncTask} too, and before the driver hears of it.
         * It gets the failure, or null. A kill is a {@link java.util.concurrent.CancellationException}.
         */
        void onEnd(Consumer<@Nullable Throwable> action);
    }

    /** Started when the setting {@code interceptors} names it, or when it is handed to the builder. */
    interface Provider extends Plugin {
        Interceptor create(PluginContext context) throws Exception;
    }
}
