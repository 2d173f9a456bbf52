package io.dispatchery.core.executor;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Runs a JVM's shutdown hooks while its executor is still connected, since a hook may load classes from the driver. Only
 * an exit starts them, so the executor's own hook holds that exit up until the executor has freed all else.
 */
final class ShutdownHooks {
    private static final long POLL_NANOS = 100_000;
    private static final Duration EXIT_PATIENCE = Duration.ofSeconds(1);

    private final Runnable exit;
    private final CountDownLatch released = new CountDownLatch(1);
    private volatile @Nullable Thread exiting;
    private volatile @Nullable Thread ownHook;
    private volatile boolean finished;

    /** @param exit starts the JVM's exit */
    ShutdownHooks(Runnable exit) {
        this.exit = exit;
    }

    /** The executor's own hook calls this. It returns false at once if the exit is not one that {@link #run} began. */
    boolean holdExit() {
        ownHook = Thread.currentThread();
        if (exiting == null) {
            return false;
        }
        Uninterruptibles.awaitUninterruptibly(released);
        return true;
    }

    /** Starts the hooks, unless a signal has, and waits for them until the deadline of {@link System#nanoTime}. */
    void run(long deadline) {
        if (ownHook != null) {
            return;
        }
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        Thread exiter = new Thread(exit, "dispatchery-exit");
        exiting = exiter;
        exiter.start();
        // The JVM starts every hook before it waits for the first.
        while ((ownHook == null || exiter.getState() != Thread.State.WAITING) && deadline - System.nanoTime() > 0) {
            LockSupport.parkNanos(POLL_NANOS);
        }
        boolean all = true;
        for (Thread thread : Thread.getAllStackTraces().keySet()) {
            // The JVM does not list its hooks. They are the threads that were made before the exit and started by it.
            if (thread.getId() < exiter.getId() && !before.contains(thread) && thread != ownHook) {
                Uninterruptibles.joinUninterruptibly(thread, deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
                if (thread.isAlive()) {
                    all = false;
                    System.err.println("dispatchery: the shutdown hook " + thread.getName()
                            + " did not end in time (see the setting executor.stop.timeout)");
                }
            }
        }
        finished = all;
    }

    /** Lets the exit go on, to delete the files of {@code deleteOnExit}. It returns only if the JVM must be halted. */
    void finishExit() {
        released.countDown();
        Thread exiter = exiting;
        if (exiter != null && finished) {
            Uninterruptibles.joinUninterruptibly(exiter, EXIT_PATIENCE);
        }
    }
}
