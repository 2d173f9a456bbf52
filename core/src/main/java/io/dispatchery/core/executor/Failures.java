package io.dispatchery.core.executor;

import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.api.task.Task;
import io.dispatchery.core.protocol.Ending;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns what a task threw into a report of bounded size. The exception may be as hostile as it likes. */
final class Failures {
    private static final int MAX_MESSAGE_CHARS = 4_000;
    private static final int MAX_CAUSES = 16;

    /** A trace has this many exceptions at most, with its causes and what they suppressed. */
    private static final int MAX_EXCEPTIONS = 24;

    private static final int INNERMOST_FRAMES = 64;
    private static final int OUTERMOST_FRAMES = 96;
    private static final int MAX_ENCODED_BYTES = 1 << 20;
    private static final byte[] NOT_ENCODED = {};

    private Failures() {}

    /** @param place where the task said that it was */
    static Ending.Failed describe(Throwable failure, @Nullable String place, Task.Context code) {
        try {
            List<Throwable> chain = causes(failure);
            boolean permanent = failure instanceof PermanentFailureException;
            String summary = (permanent ? cut(messageOf(failure)) : withRootCause(chain))
                    + (place == null ? "" : "; " + cut(place));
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

    /** The headline of the first, and that of the last too unless the first repeats it. */
    private static String withRootCause(List<Throwable> chain) {
        String first = headline(chain.get(0));
        String root = headline(chain.get(chain.size() - 1));
        return first.contains(root) ? first : first + ", caused by " + root;
    }

    /** The trace in the JDK's form. Suppressed exceptions get only the room that the causes leave. */
    private static String stackTrace(List<Throwable> chain) {
        Set<Throwable> shown = Collections.newSetFromMap(new IdentityHashMap<>());
        shown.addAll(chain);
        StringBuilder trace = new StringBuilder();
        appendChain(chain, new StackTraceElement[0], "\n", shown, trace);
        return trace.toString();
    }

    /** @param newLine a line break and the chain's indentation */
    private static void appendChain(
            List<Throwable> chain,
            StackTraceElement[] enclosing,
            String newLine,
            Set<Throwable> shown,
            StringBuilder trace) {
        StackTraceElement[] outer = enclosing;
        String caption = "";
        for (Throwable failure : chain) {
            StackTraceElement[] frames = failure.getStackTrace();
            trace.append(caption).append(headline(failure));
            appendFrames(frames, outer, newLine + "\t", trace);
            int leftOut = 0;
            for (Throwable suppressed : failure.getSuppressed()) {
                List<Throwable> own = new ArrayList<>();
                for (Throwable next = suppressed;
                        next != null && shown.size() < MAX_EXCEPTIONS && shown.add(next);
                        next = next.getCause()) {
                    own.add(next);
                }
                if (own.isEmpty()) {
                    leftOut++;
                } else {
                    trace.append(newLine).append("\tSuppressed: ");
                    appendChain(own, frames, newLine + "\t", shown, trace);
                }
            }
            if (leftOut > 0) {
                trace.append(newLine).append("\t... ").append(leftOut).append(" more suppressed");
            }
            outer = frames;
            caption = newLine + "Caused by: ";
        }
    }

    private static void appendFrames(
            StackTraceElement[] frames, StackTraceElement[] enclosing, String newLine, StringBuilder trace) {
        BitSet kept = keptFrames(frames, enclosing);
        for (int i = 0; i < frames.length; ) {
            if (kept.get(i)) {
                trace.append(newLine).append("at ").append(frames[i++]);
            } else {
                int next = kept.nextSetBit(i) < 0 ? frames.length : kept.nextSetBit(i);
                trace.append(newLine).append("... ").append(next - i).append(" more");
                i = next;
            }
        }
    }

    /**
     * The innermost frames, and the outermost that are no repeats. The user's function is among the latter, however
     * deep the library that it called or the steps that called it. Frames that the enclosing trace has are left out.
     */
    private static BitSet keptFrames(StackTraceElement[] frames, StackTraceElement[] enclosing) {
        int own = frames.length;
        for (int i = enclosing.length - 1; i >= 0 && own > 0 && frames[own - 1].equals(enclosing[i]); i--) {
            own--;
        }
        BitSet kept = new BitSet();
        kept.set(0, Math.min(own, INNERMOST_FRAMES));
        Set<StackTraceElement> seen = new HashSet<>();
        for (int i = own - 1; i >= INNERMOST_FRAMES && seen.size() < OUTERMOST_FRAMES; i--) {
            kept.set(i, seen.add(frames[i]));
        }
        return kept;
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
