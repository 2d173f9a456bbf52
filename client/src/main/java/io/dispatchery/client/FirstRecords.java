package io.dispatchery.client;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Lease;
import io.dispatchery.api.job.Stage;
import java.util.ArrayList;
import java.util.List;

/** Runs a job on more and more of its first partitions, until they have given enough records. */
final class FirstRecords {
    private static final int FASTEST_GROWTH = 4;

    private FirstRecords() {}

    static <T> List<T> take(Session session, JobSpec job, int count) {
        List<T> records = List.of();
        List<Lease> leases = new ArrayList<>();
        ClassLoader loader = requireNonNull(job.classLoader());
        try {
            // Under these leases, no round repeats a partition or a shuffle of the rounds before it.
            leases.add(session.driver().retain(job.last(), loader));
            for (Stage.Input input : job.last().inputs()) {
                leases.add(session.driver().retain(input.stage(), loader));
            }
            int done = 0;
            while (records.size() < count && done < job.partitions()) {
                done = (int) Math.min(job.partitions(), partitionsToTry(done, records.size(), count));
                // Earlier partitions are read again too: a lost input may have come back different, and changed them.
                records = session.run(job.firstPartitions(done), Results<T>::toList);
            }
            return new ArrayList<>(records.subList(0, Math.min(records.size(), count)));
        } finally {
            leases.forEach(Lease::close);
        }
    }

    /** Expects the next partitions to hold as many records as those that are done. */
    private static long partitionsToTry(long done, long found, long wanted) {
        long most = Math.max(1, done * FASTEST_GROWTH);
        return found == 0 ? most : Math.min(most, (wanted * done + found - 1) / found);
    }
}
