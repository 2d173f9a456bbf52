package io.dispatchery.api.job;

import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The scheduler's own turns, for a host that starts jobs as others end and cannot afford to wake a thread for each.
 * Thread-safe.
 *
 * <p>Steps run one at a time and in order, on any thread, so state that only they touch needs no lock. All jobs wait for a
 * step. It must be brief, and must not block or run its users' code. If it throws, the scheduler fails.
 */
public interface SchedulerLoop extends Executor {
    /** Runs the step, even after the driver is closed. */
    @Override
    void execute(Runnable step);

    /** Puts the step in line, and may leave it until something else brings a turn. That saves the cost of starting one. */
    default void executeLater(Runnable step) {
        execute(step);
    }

    /** Waits if the scheduler is far behind, and throws if the driver is closed. Whoever brings new work calls this first. */
    void admit();

    /**
     * Starts a job that {@link Driver#intercept} has returned. If the driver is closed, the job fails.
     *
     * @param onEnd a step that gets the job's result, or null if the job failed or was cancelled
     */
    JobHandle submit(JobSpec job, Consumer<@Nullable JobResult> onEnd);

    /** As {@link Driver#retain(Stage, ClassLoader)}, but it neither waits nor throws. */
    Lease retain(Stage stage, ClassLoader loader);

    /**
     * Follows an attempt, in order to start jobs on its behalf. This waits for the loop, so no step may call it.
     *
     * @param onEnd a step that runs when the attempt ends, is killed or is lost
     * @return the job that it runs for, with its stage's class loader; null if it is over, and then the step never runs
     */
    default @Nullable JobSpec follow(String executorId, long attemptId, Runnable onEnd) {
        throw new UnsupportedOperationException();
    }

    /** Where to run what a step must not, such as users' callbacks. */
    Executor callbacks();
}
