package io.dispatchery.core.block;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.util.concurrent.MoreExecutors;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import org.jspecify.annotations.Nullable;

/**
 * Threads for work that may block, started only when there is some. The queue holds no data: at most one entry for each
 * block and each waiting reader. Work that comes after {@link #close} is dropped.
 */
final class Background implements Executor {
    private static final int THREADS = 4;

    private final ThreadFactory threads;
    private @Nullable ThreadPoolExecutor pool;
    private boolean closed;

    Background(ThreadFactory threads) {
        this.threads = threads;
    }

    @Override
    public synchronized void execute(Runnable work) {
        if (closed) {
            return;
        }
        if (pool == null) {
            pool = new ThreadPoolExecutor(THREADS, THREADS, 30, SECONDS, new LinkedBlockingQueue<>(), threads);
            pool.allowCoreThreadTimeOut(true);
        }
        pool.execute(work);
    }

    /** Finishes what is queued, within a bound. */
    void close() {
        ThreadPoolExecutor started;
        synchronized (this) {
            closed = true;
            started = pool;
        }
        if (started != null) {
            MoreExecutors.shutdownAndAwaitTermination(started, Duration.ofSeconds(6));
        }
    }
}
