package io.dispatchery.api.executor;

import io.dispatchery.api.plugin.Plugin;
import io.dispatchery.api.plugin.PluginContext;
import java.util.concurrent.Executor;

/**
 * Finds threads for attempts. Core launches only as many as the executor has slots for, and reports their status.
 * Attempts that take no slot run on core's own threads, and never come here.
 *
 * <ol>
 *   <li>Each launched attempt is run exactly once, or else {@link #launch} throws. This holds for killed ones too.
 *   <li>{@link #launch} and {@link #kill} never block, and never run an attempt on the calling thread. They may be
 *       called from within {@link Attempt#run}.
 *   <li>As many attempts as {@link #capacity} can run at the same time.
 *   <li>{@link #kill} interrupts that attempt, and no other.
 *   <li>{@link #close} is bounded and idempotent, and ends the threads that the backend made, virtual ones too. After
 *       it, {@link #launch} throws.
 *   <li>{@link #renewThreads} neither waits for an attempt nor interrupts one, and all rules hold after it: attempts still
 *       run, {@link #close} ends the replaced threads too, and a closed backend stays closed.
 * </ol>
 */
public interface ExecutorBackend extends AutoCloseable {
    /** The slots that the executor offers. */
    int capacity();

    void launch(Attempt attempt);

    /** Called after the attempt's kill flag is set. */
    default void kill(Attempt attempt) {
        attempt.interrupt();
    }

    /**
     * A class loader has been let go. A backend that reuses threads of its own replaces them once their attempts end,
     * since a {@link ThreadLocal} that a task has set would keep that loader alive. Called from any thread.
     */
    default void renewThreads() {}

    @Override
    void close();

    /** Runs attempts on the host's own threads, for the builder's {@code plugin}. It never shuts them down. */
    static Provider lending(Executor threads) {
        return new LentThreads(threads);
    }

    /** One run of one partition. */
    interface Attempt extends Runnable {
        long id();

        /** Does the work and reports its status. Never throws, and leaves the thread with no interrupt. */
        @Override
        void run();

        /** Interrupts the thread that is in {@link #run}, if one is. */
        void interrupt();
    }

    /** What a backend is built with. */
    interface Context extends PluginContext {
        /** The slots that the executor was started with. */
        int cores();
    }

    /** Chosen by the setting {@code executor.backend}. */
    interface Provider extends Plugin {
        ExecutorBackend create(Context context);
    }
}
