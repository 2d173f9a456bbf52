package io.dispatchery.api.task;

import org.jspecify.annotations.Nullable;

/** Ties an attempt to the thread that runs it, for {@link TaskContext#current}. */
public final class CurrentTask {
    /** A cell saves a second look-up. It is a plain array, so that a thread that the host lent keeps no class of ours. */
    private static final ThreadLocal<@Nullable Object[]> CELL = ThreadLocal.withInitial(() -> new Object[1]);

    private CurrentTask() {}

    static @Nullable TaskContext get() {
        return (TaskContext) CELL.get()[0];
    }

    /** Sets this thread's attempt, and returns the one that the caller must put back when it is done. */
    public static @Nullable TaskContext swap(@Nullable TaskContext context) {
        @Nullable Object[] cell = CELL.get();
        TaskContext before = (TaskContext) cell[0];
        cell[0] = context;
        return before;
    }
}
