package io.dispatchery.core.driver;

import com.google.common.util.concurrent.Uninterruptibles;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Completes the futures of jobs, and so runs their users' callbacks, on a bounded number of threads. A callback may wait
 * for another job's future, which needs a thread too. Two rules keep that from being a deadlock:
 *
 * <ol>
 *   <li>The futures that callbacks ask for have a lane of their own.
 *   <li>A lane in which no callback ends gets another thread, and waits longer for each further one. Such a thread takes
 *       the newest callback, since the oldest are likely to wait for the same thing as those that are stuck.
 * </ol>
 */
final class Callbacks {
    private static final int THREADS_PER_LANE = 64;
    private static final long STALL_MILLIS = 100;
    private static final long STALL_MILLIS_PER_EXTRA_THREAD = 10;

    private final Executor threads;
    private final Set<Thread> running = ConcurrentHashMap.newKeySet();
    private final Lane outer = new Lane();
    private final Lane nested = new Lane();

    /** @param threads starts each piece of work at once */
    Callbacks(Executor threads) {
        this.threads = threads;
    }

    /** Where to complete a future that the calling thread asks for. */
    Executor forCaller() {
        return running.contains(Thread.currentThread()) ? nested : outer;
    }

    private final class Lane implements Executor {
        private final Deque<Runnable> waiting = new ArrayDeque<>();
        private int workers;
        private int limit = THREADS_PER_LANE;
        private long ended;
        private boolean watched;

        @Override
        public synchronized void execute(Runnable callback) {
            if (workers < limit && tryStart(callback)) {
                return;
            }
            waiting.addLast(callback);
            if (!watched) {
                threads.execute(this::watch);
                watched = true;
            }
        }

        /** Returns false if the system has no thread to give. */
        private synchronized boolean tryStart(Runnable first) {
            boolean extra = workers >= THREADS_PER_LANE;
            try {
                threads.execute(() -> work(first, extra));
            } catch (OutOfMemoryError e) {
                return false;
            }
            workers++;
            return true;
        }

        private void work(Runnable first, boolean extra) {
            Thread thread = Thread.currentThread();
            Runnable callback = first;
            try {
                running.add(thread);
                for (; callback != null; callback = next(extra)) {
                    callback.run();
                    // An interrupt belongs to the callback that it met.
                    Thread.interrupted();
                }
            } finally {
                running.remove(thread);
                if (callback != null) {
                    leave();
                }
            }
        }

        /** Returns the worker's next callback, or null if the worker has left. */
        private synchronized @Nullable Runnable next(boolean newest) {
            ended++;
            Runnable callback = newest ? waiting.pollLast() : waiting.pollFirst();
            if (callback == null) {
                leave();
            }
            return callback;
        }

        private synchronized void leave() {
            if (--workers < THREADS_PER_LANE) {
                limit = THREADS_PER_LANE;
            }
        }

        /** Runs for as long as callbacks wait, even after the close, whose failures of jobs are still to be told. */
        private void watch() {
            long seen;
            do {
                long millis;
                synchronized (this) {
                    seen = ended;
                    millis = STALL_MILLIS + STALL_MILLIS_PER_EXTRA_THREAD * (limit - THREADS_PER_LANE);
                }
                Uninterruptibles.sleepUninterruptibly(millis, TimeUnit.MILLISECONDS);
            } while (growIfStalledAt(seen));
        }

        /** Returns whether the lane is still to be watched. */
        private synchronized boolean growIfStalledAt(long seen) {
            if (ended == seen && !waiting.isEmpty() && tryStart(waiting.getLast())) {
                waiting.removeLast();
                limit = Math.max(limit, workers);
            }
            watched = !waiting.isEmpty();
            return watched;
        }
    }
}
