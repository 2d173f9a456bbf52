package io.dispatchery.core.scheduler.placement;

import io.dispatchery.core.scheduler.graph.StageState;

/** A stage's payload or argument cannot be read, or is too large. It is thrown before anything is changed, and fails only jobs. */
final class UnsendableStageException extends RuntimeException {
    private static final long serialVersionUID = 1;

    UnsendableStageException(StageState stage, Throwable cause) {
        super(stage + " could not be sent to an executor: " + cause, cause);
    }

    UnsendableStageException(String reason) {
        super(reason);
    }
}
