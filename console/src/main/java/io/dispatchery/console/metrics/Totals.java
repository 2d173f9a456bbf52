package io.dispatchery.console.metrics;

import io.dispatchery.api.event.AttemptStatus;
import io.dispatchery.api.event.Event;
import io.dispatchery.api.event.JobStatus;
import io.dispatchery.api.metrics.Measurements;
import io.dispatchery.api.metrics.Metric;
import java.util.HashMap;
import java.util.Map;

/** An application's running sums, in plain numbers, so that an event costs no call into Micrometer. */
@SuppressWarnings("EnumOrdinal") // Arrays by ordinal keep the work for each attempt small.
final class Totals {
    private static final int MAX_CUSTOM = 1000;

    final long[] jobs = new long[JobStatus.values().length];
    final long[] attempts = new long[AttemptStatus.values().length];
    final long[] metrics = new long[Metric.values().length];
    final Map<String, Long> custom = new HashMap<>();
    String applicationId = "";
    String name = "";
    long activeJobs;
    long activeAttempts;
    long peakAttemptBytes;
    long slots;
    long usedMemoryBytes;
    long executorsRemoved;
    long eventsLost;

    private final Map<String, Executor> executors = new HashMap<>();

    private record Executor(int cores, long usedMemoryBytes) {}

    void add(Event event) {
        if (event instanceof Event.AttemptLaunched) {
            activeAttempts++;
        } else if (event instanceof Event.AttemptEnded ended) {
            attemptsEnded(1, ended.status(), ended.metrics());
        } else if (event instanceof Event.RangeLaunched range) {
            activeAttempts += range.count();
        } else if (event instanceof Event.RangeEnded range) {
            attemptsEnded(range.count(), range.status(), range.sums());
        } else if (event instanceof Event.JobStarted) {
            activeJobs++;
        } else if (event instanceof Event.JobEnded ended) {
            jobs[ended.status().ordinal()]++;
            activeJobs = Math.max(0, activeJobs - 1);
            if (activeJobs == 0 && eventsLost > 0) {
                activeAttempts = 0;
            }
        } else if (event instanceof Event.ExecutorAdded added) {
            put(added.executor().id(), new Executor(added.executor().cores(), 0));
        } else if (event instanceof Event.ExecutorReported report) {
            Executor known = executors.get(report.executorId());
            if (known != null) {
                put(report.executorId(), new Executor(known.cores(), report.usedMemoryBytes()));
            }
        } else if (event instanceof Event.ExecutorRemoved removed) {
            executorsRemoved += remove(removed.executorId()) ? 1 : 0;
        } else if (event instanceof Event.ApplicationStarted started) {
            applicationId = started.applicationId();
            name = started.name();
        } else if (event instanceof Event.EventsLost lost) {
            eventsLost += lost.count();
        }
    }

    int executors() {
        return executors.size();
    }

    private void attemptsEnded(int count, AttemptStatus status, Measurements sums) {
        activeAttempts = Math.max(0, activeAttempts - count);
        attempts[status.ordinal()] += count;
        long[] values = sums.toArray();
        for (int i = 0; i < values.length; i++) {
            metrics[i] += values[i];
        }
        peakAttemptBytes = Math.max(peakAttemptBytes, values[Metric.PEAK_MEMORY_BYTES.ordinal()] / count);
        if (!sums.custom().isEmpty()) {
            sums.custom().forEach((key, amount) -> {
                if (custom.size() < MAX_CUSTOM || custom.containsKey(key)) {
                    custom.merge(key, amount, Long::sum);
                }
            });
        }
    }

    private void put(String id, Executor executor) {
        remove(id);
        executors.put(id, executor);
        slots += executor.cores();
        usedMemoryBytes += executor.usedMemoryBytes();
    }

    private boolean remove(String id) {
        Executor known = executors.remove(id);
        if (known != null) {
            slots -= known.cores();
            usedMemoryBytes -= known.usedMemoryBytes();
        }
        return known != null;
    }
}
