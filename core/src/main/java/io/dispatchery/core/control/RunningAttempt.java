package io.dispatchery.core.control;

import io.dispatchery.api.metrics.Measurements;

/** An attempt that has been started, and will report one outcome. No method blocks. */
public interface RunningAttempt {
    void kill();

    /** Returns false if the task has been called. Otherwise it never is, and the attempt ends as one that was given back. */
    default boolean recall() {
        return false;
    }

    Measurements measure();
}
