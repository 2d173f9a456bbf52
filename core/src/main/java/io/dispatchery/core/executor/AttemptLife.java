package io.dispatchery.core.executor;

import io.dispatchery.api.task.TaskContext;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The part of an attempt's context that deals with its end: the kill, and what is closed afterwards. */
abstract class AttemptLife implements TaskContext {
    private volatile boolean killed;
    private @Nullable Deque<AutoCloseable> completions;
    private @Nullable List<Runnable> killActions;
    private volatile boolean ended;
    private boolean begun;
    private boolean recalled;

    @Override
    public boolean isKilled() {
        return killed;
    }

    @Override
    public void checkKilled() {
        if (killed) {
            throw new CancellationException("attempt " + attemptId() + " was killed");
        }
    }

    /** The task is about to be called. Throws if the attempt has been recalled. */
    synchronized void begin() {
        if (recalled) {
            throw new CancellationException("attempt " + attemptId() + " was recalled");
        }
        begun = true;
    }

    /** Returns false if the task has been called, and otherwise keeps it from that. */
    synchronized boolean recall() {
        recalled = !begun;
        return recalled;
    }

    synchronized boolean isRecalled() {
        return recalled;
    }

    /** Returns whether this is the first kill. Called on the executor's loop alone. */
    boolean markKilled() {
        boolean first = !killed;
        killed = true;
        return first;
    }

    @Override
    public void onKill(Runnable action) {
        synchronized (this) {
            if (killActions == null) {
                killActions = new ArrayList<>();
            }
            killActions.add(action);
        }
        if (killed) {
            runKillActions();
        }
    }

    void runKillActions() {
        List<Runnable> actions;
        synchronized (this) {
            actions = killActions == null || ended ? List.of() : killActions;
            killActions = null;
        }
        for (Runnable action : actions) {
            closeQuietly(action::run);
        }
    }

    @Override
    public void onCompletion(AutoCloseable resource) {
        synchronized (this) {
            if (!ended) {
                if (completions == null) {
                    completions = new ArrayDeque<>(4);
                }
                completions.push(resource);
                return;
            }
        }
        closeQuietly(resource);
    }

    @Override
    public synchronized int workAtEnd() {
        return (completions == null ? 0 : completions.size()) + (killActions == null ? 0 : killActions.size());
    }

    /** Returns the failure so far, or else the first that a completion throws. */
    @Nullable
    Throwable runCompletions(@Nullable Throwable soFar) {
        if (ended) {
            return soFar;
        }
        if (killed) {
            // The interrupt may have ended the task before the killer came to these.
            runKillActions();
        }
        Throwable failure = soFar;
        for (AutoCloseable next = nextCompletion(); next != null; next = nextCompletion()) {
            try {
                next.close();
            } catch (Throwable e) {
                failure = failure == null ? e : failure;
            }
        }
        return failure;
    }

    private synchronized @Nullable AutoCloseable nextCompletion() {
        AutoCloseable next = completions == null ? null : completions.poll();
        ended = next == null;
        return next;
    }

    void checkNotEnded() {
        if (ended) {
            throw new IllegalStateException("attempt " + attemptId() + " has ended");
        }
    }

    void closeQuietly(@Nullable AutoCloseable resource) {
        try {
            if (resource != null) {
                resource.close();
            }
        } catch (Throwable e) {
            LoggerFactory.getLogger(AttemptLife.class).warn("cleaning up after attempt {} failed", attemptId(), e);
        }
    }
}
