package io.dispatchery.core.executor;

import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.api.task.Task;
import io.dispatchery.core.protocol.Ending;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** Turns what a task threw into a report of bounded size. The exception may be as hostile as it likes. */
final class Failures {
    private static final int MAX_MESSAGE_CHARS = 4_000;
    private static final int MAX_CAUSES = 16;
    private static final int MAX_FRAMES = 64;
    private static final int MAX_ENCODED_BYTES = 1 << 20;
    private static final byte[] NOT_ENCODED = {};

    private Failures() {}

    static Ending.Failed describe(Throwable failure, Task.Context code) {
        try {
            List<Throwable> chain = causes(failure);
            boolean permanent = failure instanceof PermanentFailureException;
            String summary = permanent ? cut(messageOf(failure)) : headline(failure);
            boolean small = chain.stream().allMatch(cause -> messageOf(cause).length() < MAX_ENCODED_BYTES);
            return new Ending.Failed(
                    summary, stackTrace(chain), small ? encode(failure, code) : NOT_ENCODED, permanent);
        } catch (Throwable e) {
            String name = failure.getClass().getName();
            return new Ending.Failed(name, name, NOT_ENCODED, false);
        }
    }

    private static List<Throwable> causes(Throwable failure) {
        List<Throwable> chain = new ArrayList<>();
        Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        for (Throwable next = failure;
                next != null && chain.size() < MAX_CAUSES && seen.add(next);
                next = next.getCause()) {
            chain.add(next);
        }
        return chain;
    }

    private static String stackTrace(List<Throwable> chain) {
        StringJoiner trace = new StringJoiner("\nCaused by: ");
        for (Throwable cause : chain) {
            StringBuilder part = new StringBuilder(headline(cause));
            Stream.of(cause.getStackTrace())
                    .limit(MAX_FRAMES)
                    .forEach(frame -> part.append("\n\tat ").append(frame));
            trace.add(part);
        }
        return trace.toString();
    }

    private static String headline(Throwable failure) {
        String message = cut(messageOf(failure));
        return failure.getClass().getName() + (message.isEmpty() ? "" : ": " + message);
    }

    private static String messageOf(Throwable failure) {
        try {
            return Objects.requireNonNullElse(failure.getMessage(), "");
        } catch (RuntimeException | StackOverflowError e) {
            return "(its getMessage threw " + e.getClass().getName() + ")";
        }
    }

    private static String cut(String message) {
        return message.length() <= MAX_MESSAGE_CHARS
                ? message
                : message.substring(0, MAX_MESSAGE_CHARS) + "... (" + message.length() + " characters)";
    }

    private static byte[] encode(Throwable failure, Task.Context code) {
        try {
            byte[] encoded = code.serializer().serialize(failure);
            return encoded.length <= MAX_ENCODED_BYTES ? encoded : NOT_ENCODED;
        } catch (RuntimeException | Error e) {
            return NOT_ENCODED;
        }
    }
}
