package io.dispatchery.core.executor;

import static java.util.Objects.requireNonNullElseGet;

import com.google.common.base.Throwables;
import io.dispatchery.api.task.Interceptor;
import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.api.task.TaskContext;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Takes one attempt through the interceptors, and holds them to their rules. It is what each of them wraps. */
abstract class Interception implements Interceptor.Attempt {
    private final List<Interceptor> interceptors;
    private final TaskContext context;
    private final Thread thread = Thread.currentThread();

    /** How many of the interceptors, and then the task, have been called. */
    private int called;

    /** How many of those have yet to return. */
    private int depth;

    private @Nullable Throwable failure;
    private volatile @Nullable Deque<Consumer<@Nullable Throwable>> endActions;

    Interception(List<Interceptor> interceptors, TaskContext context) {
        this.interceptors = interceptors;
        this.context = context;
    }

    /** The innermost step. */
    abstract void runTask() throws Throwable;

    /** Returns the first failure of the task or of an interceptor, or null. */
    final @Nullable Throwable runAll() {
        try {
            run();
        } catch (Throwable e) {
            failure = failure == null ? e : failure;
        }
        return failure;
    }

    @Override
    public final void run() throws Exception {
        if (called != depth || Thread.currentThread() != thread) {
            throw new PermanentFailureException("an interceptor must run its attempt once, and on its own thread");
        }
        int step = called++;
        depth++;
        try {
            if (step == interceptors.size()) {
                runTask();
            } else {
                intercept(interceptors.get(step));
            }
        } catch (Throwable e) {
            failure = failure == null ? e : failure;
            Throwables.throwIfInstanceOf(e, Exception.class);
            Throwables.throwIfUnchecked(e);
            throw new UndeclaredThrowableException(e);
        } finally {
            depth--;
        }
    }

    private void intercept(Interceptor interceptor) throws Exception {
        interceptor.intercept(context, this);
        if (called == depth) {
            throw new PermanentFailureException(
                    "the interceptor " + interceptor.getClass().getName() + " returned without running its attempt");
        }
    }

    @Override
    public final synchronized void onEnd(Consumer<@Nullable Throwable> action) {
        Deque<Consumer<@Nullable Throwable>> actions = requireNonNullElseGet(endActions, ConcurrentLinkedDeque::new);
        actions.push(action);
        endActions = actions;
    }

    /** Tells the interceptors of the outcome, innermost first. */
    final void ended(@Nullable Throwable outcome) {
        Deque<Consumer<@Nullable Throwable>> actions = endActions;
        if (actions == null) {
            return;
        }
        for (Consumer<@Nullable Throwable> action : actions) {
            try {
                action.accept(outcome);
            } catch (Throwable e) {
                LoggerFactory.getLogger(Interception.class)
                        .warn("an interceptor failed at the end of attempt {}", context.attemptId(), e);
            }
        }
    }
}
