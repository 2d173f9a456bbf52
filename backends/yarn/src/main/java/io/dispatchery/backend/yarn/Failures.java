package io.dispatchery.backend.yarn;

import io.dispatchery.api.backend.ExitCause;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.List;

/** What an exception from Hadoop's client means. */
final class Failures {
    /** Asking again changes nothing about these. The ResourceManager tells them from others only by its words. */
    private static final List<String> LASTING = List.of(
            "to unknown queue",
            "to ambiguous queue",
            "to non-leaf queue",
            "is not a leaf queue",
            "rejected by placement rules",
            "does not have permission to submit",
            "non-matching renewer",
            "Client cannot authenticate via",
            "SIMPLE authentication is not enabled",
            "No FileSystem for scheme",
            "Permission denied");

    private Failures() {}

    /** The cause is blameless if the trouble may pass, as any checked exception may that is not known to last. */
    static ExitCause cause(String what, Throwable thrown) {
        Throwable failure = unwrap(thrown);
        String reason = what + ": " + words(failure);
        boolean lasts = failure instanceof RuntimeException
                || failure instanceof Error
                || LASTING.stream().anyMatch(reason::contains);
        return lasts ? ExitCause.failed(reason) : ExitCause.preempted(reason);
    }

    /** The message without the server's stack trace, which Hadoop appends. */
    static String words(Throwable thrown) {
        Throwable failure = unwrap(thrown);
        return failure.getMessage() == null
                ? failure.toString()
                : failure.getMessage().lines().findFirst().orElse("");
    }

    /** Hadoop's {@code doAs} wraps YARN's own exceptions. */
    static Throwable unwrap(Throwable thrown) {
        return thrown instanceof UndeclaredThrowableException && thrown.getCause() != null ? thrown.getCause() : thrown;
    }
}
