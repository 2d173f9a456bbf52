package io.dispatchery.api.job;

import io.dispatchery.api.DispatcheryException;

/** The cause of a job's failure when a task's last try ran for longer than {@link RetryOptions#attemptTimeout}. */
public final class AttemptTimeoutException extends DispatcheryException {
    private static final long serialVersionUID = 1;

    public AttemptTimeoutException(String message) {
        super(message);
    }
}
