package io.dispatchery.core.serializer.graph;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import io.dispatchery.api.task.PermanentFailureException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Writing and reading recurse once for each level of a value, so a long chain needs more stack than a thread has. */
final class DeepStack {
    /** Past this depth the work moves, since a real overflow could strike a static initializer and ruin its class. */
    static final int SHALLOW = 200;

    /** This is enough for 100,000 levels. The system commits only the pages that are used. */
    private static final long STACK_BYTES = 256L << 20;

    private DeepStack() {}

    static boolean isCurrent() {
        return Thread.currentThread() instanceof Worker;
    }

    /** Runs the work on a thread that has a large stack, and waits for it. */
    @SuppressWarnings("NullAway") // The result may be null if T may.
    static <T extends @Nullable Object> T call(Supplier<T> work) {
        FutureTask<T> task = new FutureTask<>(work::get);
        Thread thread = new Worker(task);
        thread.start();
        Uninterruptibles.joinUninterruptibly(thread);
        try {
            return Uninterruptibles.getUninterruptibly(task);
        } catch (ExecutionException e) {
            Throwable cause = e.getCause();
            if (cause instanceof StackOverflowError) {
                throw new PermanentFailureException("a value is nested more than 100,000 levels deep;"
                        + " keep the elements of a long chain in a list or an array");
            }
            if (cause != null) {
                Throwables.throwIfUnchecked(cause);
            }
            throw new IllegalStateException(e);
        }
    }

    private static final class Worker extends Thread {
        Worker(Runnable work) {
            super(null, work, "dispatchery-deep-value", STACK_BYTES);
            setDaemon(true);
        }
    }
}
