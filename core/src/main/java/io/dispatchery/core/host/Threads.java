package io.dispatchery.core.host;

import com.google.common.util.concurrent.Uninterruptibles;
import io.dispatchery.api.plugin.DaemonThreads;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.LoggerFactory;

/** The threads of one driver, executor or RPC node. They are made when first needed. */
public final class Threads implements Executor, ThreadFactory, ThreadOwner, AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(2);
    private static final long RETRY_NANOS = 10_000_000;

    private final String name;
    private final ClassLoader loader;
    private final Set<Thread> made = ConcurrentHashMap.newKeySet();
    private final ThreadPoolExecutor pool;
    private final ScheduledThreadPoolExecutor timer;

    public Threads(String name, ClassLoader loader) {
        this.name = "dispatchery-" + name;
        this.loader = loader;
        // Work that comes after the close still runs, since someone may be waiting for it.
        this.pool = new ThreadPoolExecutor(
                0,
                Integer.MAX_VALUE,
                10,
                TimeUnit.SECONDS,
                new SynchronousQueue<>(),
                this,
                (work, closed) -> newThread(work).start());
        this.timer = new ScheduledThreadPoolExecutor(1, this::newTimerThread, new ThreadPoolExecutor.DiscardPolicy());
        timer.setRemoveOnCancelPolicy(true);
    }

    /** The work may block. */
    @Override
    public void execute(Runnable work) {
        pool.execute(work);
    }

    /** The work must not block, and is dropped unless it is due before {@link #close}. */
    public Future<?> schedule(Runnable work, long delayNanos) {
        return timer.schedule(work, delayNanos, TimeUnit.NANOSECONDS);
    }

    /** As {@link #schedule}, for work that is never called off. It is run again if it finds the heap full. */
    @SuppressWarnings("FutureReturnValueIgnored") // The work handles its own failures.
    public void after(long delayNanos, Runnable work) {
        schedule(() -> persist(work), delayNanos);
    }

    /**
     * Runs the work again and again on a thread of its own, with a pause in between, until {@link #close}. Nothing that
     * the work throws ends that.
     */
    public void repeat(long pauseNanos, Runnable work) {
        execute(() -> {
            try {
                while (!pool.isShutdown()) {
                    TimeUnit.NANOSECONDS.sleep(pauseNanos);
                    attempt(work);
                }
            } catch (InterruptedException closing) {
                Thread.currentThread().interrupt();
            }
        });
    }

    /** The timer's thread allocates as it waits, so it dies in a full heap, where the pool cannot replace it. */
    private Thread newTimerThread(Runnable work) {
        Runnable replace = timer::prestartCoreThread;
        return newThread(() -> {
            try {
                work.run();
            } catch (OutOfMemoryError e) {
                persist(replace);
            }
        });
    }

    private void persist(Runnable work) {
        while (!attempt(work) && !timer.isShutdown()) {
            LockSupport.parkNanos(RETRY_NANOS);
        }
    }

    /** Returns false if the heap was full, which a task on the same heap may cause. Other failures are logged. */
    private boolean attempt(Runnable work) {
        try {
            try {
                HeapReserve.resume();
                work.run();
            } catch (OutOfMemoryError e) {
                throw e;
            } catch (Throwable e) {
                LoggerFactory.getLogger(Threads.class).error("a timer of {} failed", name, e);
            }
            return true;
        } catch (OutOfMemoryError e) {
            return false;
        }
    }

    @Override
    public Thread newThread(Runnable work) {
        Thread thread = DaemonThreads.create(name, loader, work);
        made.removeIf(old -> old.getState() == Thread.State.TERMINATED);
        made.add(thread);
        return thread;
    }

    @Override
    public boolean ownsThisThread() {
        return made.contains(Thread.currentThread());
    }

    /** Interrupts the work that runs, and waits a bounded time for the other threads to end. */
    @Override
    public void close() {
        timer.shutdownNow();
        pool.shutdownNow();
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        for (Thread thread : made) {
            if (thread != Thread.currentThread()) {
                Uninterruptibles.joinUninterruptibly(thread, Duration.ofNanos(deadline - System.nanoTime()));
            }
        }
    }
}
