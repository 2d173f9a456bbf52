package io.dispatchery.core.executor;

import io.dispatchery.core.control.Assignment;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The thread that runs an attempt, for as long as it does. Thread-safe. */
final class AttemptThread {
    /** Naming a thread takes longer than a tiny task, so the attempts of a longer launch wait for {@link #name}. */
    private static final int LONGEST_NAMED_LAUNCH = 64;

    private final Assignment assignment;

    private @Nullable Thread thread;
    private @Nullable String ownName;
    private long enteredAt;

    AttemptThread(Assignment assignment) {
        this.assignment = assignment;
    }

    long id() {
        return assignment.attemptId();
    }

    long stageId() {
        return assignment.stage().stageId();
    }

    /** The calling thread starts on the attempt. */
    synchronized void enter(long now) {
        thread = Thread.currentThread();
        enteredAt = now;
        if (assignment.launchSize() <= LONGEST_NAMED_LAUNCH) {
            name();
        }
    }

    /** From now on the thread is neither interrupted nor looked at, and has its own name again. */
    synchronized void leave() {
        if (thread != null && ownName != null) {
            thread.setName(ownName);
        }
        thread = null;
    }

    /** Names the thread after the attempt, unless that is done. Returns false if the attempt is on no thread. */
    synchronized boolean name() {
        if (thread != null && ownName == null) {
            ownName = thread.getName();
            thread.setName(ownName + " (job " + assignment.jobId() + ", stage " + stageId() + ", partition "
                    + assignment.partition() + ")");
        }
        return thread != null;
    }

    synchronized boolean isEntered() {
        return thread != null;
    }

    synchronized long enteredAt() {
        return enteredAt;
    }

    synchronized void interrupt() {
        if (thread != null) {
            thread.interrupt();
        }
    }

    /** What the function sees of the thread, or null unless the thread ran this attempt throughout. */
    <T> @Nullable T inspect(Function<Thread, T> look) {
        Thread seen;
        synchronized (this) {
            seen = thread;
        }
        T result = seen == null ? null : look.apply(seen);
        return isEntered() ? result : null;
    }
}
