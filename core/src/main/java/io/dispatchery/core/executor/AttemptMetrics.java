package io.dispatchery.core.executor;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.metrics.Measurements;
import io.dispatchery.api.metrics.Metric;
import io.dispatchery.api.metrics.TaskMetrics;
import java.lang.invoke.VarHandle;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The metrics of one attempt. The standard ones are kept only while someone listens. The attempt's own thread takes no lock for
 * them, since a few locks cost a tiny task a tenth of its time.
 */
@SuppressWarnings("EnumOrdinal") // The ordinals index an array that never leaves this class.
final class AttemptMetrics implements TaskMetrics {
    private static final int COUNT = Metric.values().length;

    // The attempt's thread writes these. A heartbeat reads them with no lock, and may see figures that are a moment
    // old.
    private final long @Nullable [] standard;
    private @Nullable Thread thread;
    private long startedAt;
    private long cpuAtStart;
    private long gcAtStart;

    // What these hold is guarded by this object.
    private volatile long @Nullable [] fromOtherThreads;
    private volatile @Nullable Map<String, Long> custom;

    AttemptMetrics(boolean measure) {
        this.standard = measure ? new long[COUNT] : null;
    }

    @Override
    public void add(Metric metric, long amount) {
        if (standard != null) {
            if (Thread.currentThread() == thread) {
                standard[metric.ordinal()] += amount;
            } else {
                addFromOtherThread(metric, amount);
            }
        }
    }

    private synchronized void addFromOtherThread(Metric metric, long amount) {
        long[] values = fromOtherThreads == null ? new long[COUNT] : fromOtherThreads;
        values[metric.ordinal()] += amount;
        fromOtherThreads = values;
    }

    @Override
    public synchronized void add(String name, long amount) {
        if (custom == null) {
            custom = new TreeMap<>();
        }
        if (custom.size() == MAX_CUSTOM && !custom.containsKey(name)) {
            throw new DispatcheryException(
                    "an attempt may have " + MAX_CUSTOM + " metrics of its own; \"" + name + "\" is one more");
        }
        custom.merge(name, amount, Long::sum);
    }

    void threadStarted(long receivedAt, long now) {
        if (standard != null) {
            standard[Metric.QUEUE_NANOS.ordinal()] = now - receivedAt;
            startedAt = now;
            JvmClocks.Reading reading = JvmClocks.read(now);
            cpuAtStart = reading.cpuNanosAt(now);
            gcAtStart = reading.gcNanos();
            // Whoever sees the thread also sees its clocks' start.
            VarHandle.releaseFence();
            thread = Thread.currentThread();
        }
    }

    /** Stops the clocks of the attempt's thread. Any later call does nothing. */
    void threadEnded(long now) {
        if (standard != null && thread != null) {
            thread = null;
            long elapsed = now - startedAt;
            if (elapsed < JvmClocks.PRECISION_NANOS) {
                standard[Metric.CPU_NANOS.ordinal()] = elapsed;
            } else {
                JvmClocks.Reading reading = JvmClocks.read(now);
                standard[Metric.CPU_NANOS.ordinal()] = Math.max(0, reading.cpuNanosAt(now) - cpuAtStart);
                standard[Metric.GC_NANOS.ordinal()] = reading.gcNanos() - gcAtStart;
            }
        }
    }

    /** Any thread may call this while the attempt runs. */
    Measurements snapshotSoFar() {
        if (standard == null) {
            return Measurements.NONE;
        }
        Thread running = thread;
        VarHandle.acquireFence();
        long[] values = standard.clone();
        if (running != null) {
            values[Metric.CPU_NANOS.ordinal()] = Math.max(0, JvmClocks.cpuNanos(running.getId()) - cpuAtStart);
            values[Metric.GC_NANOS.ordinal()] = JvmClocks.gcNanos() - gcAtStart;
        }
        long since = startedAt;
        values[Metric.RUN_NANOS.ordinal()] = since == 0 ? 0 : System.nanoTime() - since;
        return withTheRest(values);
    }

    /** The thread that ends the attempt calls this. */
    Measurements snapshot(long runNanos, long peakMemory) {
        if (standard == null) {
            return Measurements.NONE;
        }
        threadEnded(startedAt + runNanos);
        standard[Metric.RUN_NANOS.ordinal()] = runNanos;
        standard[Metric.PEAK_MEMORY_BYTES.ordinal()] = peakMemory;
        return fromOtherThreads == null && custom == null
                ? Measurements.of(standard, Map.of())
                : withTheRest(standard.clone());
    }

    private synchronized Measurements withTheRest(long[] values) {
        for (int i = 0; fromOtherThreads != null && i < COUNT; i++) {
            values[i] += fromOtherThreads[i];
        }
        return Measurements.of(values, custom == null ? Map.of() : new TreeMap<>(custom));
    }
}
