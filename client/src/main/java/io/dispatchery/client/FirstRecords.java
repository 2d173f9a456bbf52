package io.dispatchery.client;

import static java.util.Objects.requireNonNullElse;

import io.dispatchery.api.job.JobResult;
import io.dispatchery.api.job.JobSpec;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Runs a job on more and more of its first partitions, until they have given enough records. Each round reads the
 * earlier partitions again too, since a lost input may have come back different and changed them. It can be run once.
 */
final class FirstRecords<T> {
    private static final int FASTEST_GROWTH = 4;

    private final Session session;
    private final JobSpec job;
    private final int count;
    private final RetainedStages stages = new RetainedStages();

    FirstRecords(Session session, JobSpec job, int count) {
        this.session = session;
        this.job = job;
        this.count = count;
    }

    List<T> run() {
        List<T> records = List.of();
        try {
            stages.retain(session.driver(), job);
            for (JobSpec round = roundAfter(job, 0, 0);
                    round != null;
                    round = roundAfter(job, round.partitions(), records.size())) {
                records = session.run(round, Results<T>::toList);
            }
            return first(records);
        } finally {
            stages.release();
        }
    }

    Job<List<T>> start() {
        try {
            stages.retain(session.driver(), job);
            JobSpec first = requireNonNullElse(roundAfter(job, 0, 0), job.firstPartitions(0));
            return session.start(
                    first,
                    new Rounds(session.driver().intercept(job)),
                    (Results<T> results) -> first(results.toList()));
        } catch (RuntimeException | Error e) {
            stages.release();
            throw e;
        }
    }

    private List<T> first(List<T> records) {
        return new ArrayList<>(records.subList(0, Math.min(records.size(), count)));
    }

    /** Returns the next round's job, or null if no more is needed. It expects the next partitions to hold as many records as those that are done. */
    private @Nullable JobSpec roundAfter(JobSpec whole, long done, long found) {
        if (found >= count || done == whole.partitions()) {
            return null;
        }
        long most = Math.max(1, done * FASTEST_GROWTH);
        long wanted = found == 0 ? most : Math.min(most, (count * done + found - 1) / found);
        return whole.firstPartitions((int) Math.min(whole.partitions(), wanted));
    }

    private final class Rounds implements JobSequence.Steps {
        /** The job with its caller's context, which the threads that start the later rounds lack. */
        private final JobSpec whole;

        Rounds(JobSpec whole) {
            this.whole = whole;
        }

        @Override
        public @Nullable JobSpec after(JobResult result) throws Exception {
            int[] found = {0};
            session.<T>results(job, result).forEach(record -> found[0]++);
            return roundAfter(whole, result.results().size(), found[0]);
        }

        @Override
        public void finish(JobResult result) {
            stages.release();
        }

        @Override
        public void abort() {
            stages.release();
        }
    }
}
