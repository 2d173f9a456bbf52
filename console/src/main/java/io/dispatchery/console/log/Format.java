package io.dispatchery.console.log;

import io.dispatchery.api.metrics.Metric;

/** What the writer and the reader of a log agree on. */
final class Format {
    static final int VERSION = 2;
    static final String HEADER = "LogStarted";

    /** The writer cuts longer text short, so that no exception's message makes a line that is too long to read. */
    static final int MAX_TEXT_CHARS = 1 << 20;

    private Format() {}

    /** Spelled out, so that renaming a constant cannot change the format. */
    static String key(Metric metric) {
        return switch (metric) {
            case QUEUE_NANOS -> "queueNanos";
            case RUN_NANOS -> "runNanos";
            case CPU_NANOS -> "cpuNanos";
            case GC_NANOS -> "gcNanos";
            case RECORDS_IN -> "recordsIn";
            case RECORDS_OUT -> "recordsOut";
            case BYTES_IN -> "bytesIn";
            case BYTES_OUT -> "bytesOut";
            case FETCH_WAIT_NANOS -> "fetchWaitNanos";
            case SPILLED_BYTES -> "spilledBytes";
            case PEAK_MEMORY_BYTES -> "peakMemoryBytes";
        };
    }
}
