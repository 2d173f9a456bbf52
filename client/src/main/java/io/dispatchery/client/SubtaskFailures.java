package io.dispatchery.client;

import static java.util.Objects.requireNonNullElse;

import io.dispatchery.api.job.JobFailedException;
import io.dispatchery.api.task.PermanentFailureException;
import java.util.Collections;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;

/**
 * The failures that an attempt has been given by its refs. One that it passes on has had its tries, and if every level of a
 * recursion tried again they would multiply. Thread-safe.
 */
final class SubtaskFailures {
    /** Each first cause, with its job's message. */
    private final Map<Throwable, String> given = Collections.synchronizedMap(new WeakHashMap<>());

    /** Carries a failure up to the next level, where only its cause is shown. */
    static final class PassedOn extends PermanentFailureException {
        private static final long serialVersionUID = 1;

        PassedOn(String message, Throwable cause) {
            super(message, cause);
        }
    }

    void add(JobFailedException failure) {
        given.put(requireNonNullElse(JobErrors.thrownIn(failure), failure), String.valueOf(failure.getMessage()));
    }

    /** What a function that has thrown this should throw. */
    Exception toThrow(Exception thrown) {
        Throwable own = JobErrors.unwrap(thrown);
        Set<Throwable> seen = new HashSet<>();
        for (Throwable cause = own; cause != null && seen.add(cause); cause = cause.getCause()) {
            String message = given.get(cause);
            if (message != null) {
                return new PassedOn(seen.size() == 1 ? message : own + "; " + message, own);
            }
        }
        return thrown;
    }
}
