package io.dispatchery.core.scheduler.placement;

import io.dispatchery.core.scheduler.graph.StageState;

/** A stage's payload or argument could not be read. It is thrown before anything is changed, and fails only jobs. */
final class UnreadableStageException extends RuntimeException {
    private static final long serialVersionUID = 1;

    UnreadableStageException(StageState stage, Throwable cause) {
        super(stage + " could not be sent to an executor: " + cause, cause);
    }
}
