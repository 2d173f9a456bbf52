package io.dispatchery.client;

import static java.util.Objects.requireNonNullElse;

import io.dispatchery.api.job.JobFailedException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** A job's failure in the form that each way of waiting throws. Each takes it bare, or wrapped by a future. */
final class JobErrors {
    private JobErrors() {}

    /** A new exception, so that its stack trace shows the caller. */
    static JobFailedException forAction(Throwable problem) {
        Throwable failed = unwrap(problem);
        return withSuppressed(new JobFailedException(String.valueOf(failed.getMessage()), failed.getCause()), failed);
    }

    /** Its cause is what the task threw, if one did. */
    static ExecutionException forFuture(Throwable problem) {
        Throwable failed = unwrap(problem);
        Throwable cause = requireNonNullElse(thrownIn(failed), failed);
        return withSuppressed(new ExecutionException(failed.getMessage(), cause), failed);
    }

    /** What the task threw, if one did. That also gets the job's message, which says where it threw. */
    static Throwable forCompletableFuture(Throwable problem) {
        Throwable failed = unwrap(problem);
        Throwable thrown = thrownIn(failed);
        if (thrown == null) {
            return failed;
        }
        JobFailedException note = new JobFailedException(String.valueOf(failed.getMessage()), null);
        note.setStackTrace(new StackTraceElement[0]);
        thrown.addSuppressed(withSuppressed(note, failed));
        return thrown;
    }

    /** What a task threw first, however many parents have passed it on. */
    static @Nullable Throwable thrownIn(Throwable failed) {
        return failed.getCause() instanceof SubtaskFailures.PassedOn passed ? passed.getCause() : failed.getCause();
    }

    static Throwable unwrap(Throwable problem) {
        boolean wrapped = problem instanceof ExecutionException || problem instanceof CompletionException;
        return wrapped ? requireNonNullElse(problem.getCause(), problem) : problem;
    }

    private static <E extends Exception> E withSuppressed(E replacement, Throwable original) {
        for (Throwable suppressed : original.getSuppressed()) {
            replacement.addSuppressed(suppressed);
        }
        return replacement;
    }
}
