package io.dispatchery.core.scheduler.graph;

import io.dispatchery.api.job.JobResult;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The accumulator updates of one stage's winners, and whether the host has counted them as they are now. */
final class Updates {
    private final Map<Integer, List<JobResult.Update>> byPartition = new TreeMap<>();
    private long bytes;

    /** How many jobs have been given the updates. */
    private long editions;

    /** The first edition that has, or will have, the latest change. */
    private long currentFrom;

    private boolean acknowledged;

    void put(int partition, List<JobResult.Update> updates) {
        byPartition.put(partition, updates);
        changed(bytesOf(updates));
    }

    void remove(int partition) {
        List<JobResult.Update> removed = byPartition.remove(partition);
        if (removed != null) {
            changed(-bytesOf(removed));
        }
    }

    private void changed(long moreBytes) {
        bytes += moreBytes;
        currentFrom = editions;
        acknowledged = false;
    }

    private static long bytesOf(List<JobResult.Update> updates) {
        long bytes = 0;
        for (JobResult.Update update : updates) {
            bytes += update.value().length;
        }
        return bytes;
    }

    long bytes() {
        return bytes;
    }

    /** Returns the number of a new edition. */
    long nextEdition() {
        return editions++;
    }

    /** All updates, in partition order. */
    List<JobResult.Update> all() {
        return byPartition.values().stream().flatMap(List::stream).toList();
    }

    void acknowledge(long edition) {
        acknowledged |= edition >= currentFrom;
    }

    boolean isAcknowledged() {
        return acknowledged;
    }
}
