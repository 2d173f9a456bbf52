package io.dispatchery.core.executor;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The JVM's CPU and GC clocks. They are slow to load, so this class is used only while someone listens. */
final class JvmClocks {
    /** A thread's CPU clock takes a system call, which costs more than a tiny task, so a reading serves this long. */
    static final long PRECISION_NANOS = 100_000;

    /** The latest readings, by their thread's id. Two threads that share a place only read their clocks more often. */
    private static final @Nullable Reading[] LATEST = new Reading[1024];

    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    private static final List<GarbageCollectorMXBean> COLLECTORS = ManagementFactory.getGarbageCollectorMXBeans();

    private JvmClocks() {}

    record Reading(long threadId, long takenAt, long cpuNanos, long gcNanos) {
        /** Estimates the CPU time as if the thread had been busy since this reading. */
        long cpuNanosAt(long now) {
            return cpuNanos + now - takenAt;
        }
    }

    /** The clocks of the calling thread, no older than the precision. */
    static Reading read(long now) {
        long threadId = Thread.currentThread().getId();
        int place = (int) threadId & (LATEST.length - 1);
        Reading latest = LATEST[place];
        if (latest == null || latest.threadId != threadId || now - latest.takenAt >= PRECISION_NANOS) {
            long cpuNanos = THREADS.isCurrentThreadCpuTimeSupported() ? THREADS.getCurrentThreadCpuTime() : 0;
            latest = new Reading(threadId, now, cpuNanos, gcNanos());
            LATEST[place] = latest;
        }
        return latest;
    }

    static long cpuNanos(long threadId) {
        return THREADS.isThreadCpuTimeSupported() ? THREADS.getThreadCpuTime(threadId) : 0;
    }

    static long gcNanos() {
        long millis = 0;
        for (GarbageCollectorMXBean collector : COLLECTORS) {
            millis += Math.max(0, collector.getCollectionTime());
        }
        return TimeUnit.MILLISECONDS.toNanos(millis);
    }
}
