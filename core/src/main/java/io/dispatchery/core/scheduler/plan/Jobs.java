package io.dispatchery.core.scheduler.plan;

import com.google.common.collect.Lists;
import io.dispatchery.api.event.Event.JobStarted;
import io.dispatchery.api.event.StageInfo;
import io.dispatchery.api.job.JobResult;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.core.code.Code;
import io.dispatchery.core.protocol.ResultLimit;
import io.dispatchery.core.scheduler.environment.JobFailure;
import io.dispatchery.core.scheduler.environment.JobObserver;
import io.dispatchery.core.scheduler.environment.Setup;
import io.dispatchery.core.scheduler.graph.Ledger;
import io.dispatchery.core.scheduler.graph.StageGraph;
import io.dispatchery.core.scheduler.graph.StageState;
import io.dispatchery.core.scheduler.graph.Winners;
import io.dispatchery.core.scheduler.job.Job;
import io.dispatchery.core.scheduler.job.JobTable;
import io.dispatchery.core.scheduler.outbox.Events;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;

/** Starts jobs and ends them: when the ledger has what they want, when they fail, and when they are cancelled. */
public final class Jobs {
    /** About what the driver keeps for a partition that is needed or present, apart from its result. */
    private static final int BYTES_PER_PARTITION = 100;

    /** A job with no more tasks than this may go a quarter past the limit, so that large jobs do not shut it out. */
    private static final int SMALL_JOB = 1_000;

    private final JobTable table;
    private final StageGraph graph;
    private final WorkTable works;
    private final Planner planner;
    private final Lineage lineage;
    private final Events events;
    private final long resultLimit;
    private final long partitionLimit;

    public Jobs(
            JobTable table,
            StageGraph graph,
            WorkTable works,
            Planner planner,
            Lineage lineage,
            Events events,
            Setup setup) {
        this.table = table;
        this.graph = graph;
        this.works = works;
        this.planner = planner;
        this.lineage = lineage;
        this.events = events;
        this.resultLimit = setup.resultLimit();
        this.partitionLimit = setup.heapBytes() / 2 / BYTES_PER_PARTITION;
    }

    /** The job that is returned may have ended already. */
    public Job start(long id, JobSpec spec, Code code, JobObserver observer) {
        Job job = table.add(id, spec, graph.retain(spec.last(), code), observer);
        long partitions = lineage.partitionsToTrack(job.last(), job.wantedPartitions());
        long others = planner.neededPartitions() + graph.presentPartitions();
        if (partitions > 0
                && partitions + others > partitionLimit + (partitions <= SMALL_JOB ? partitionLimit / 4 : 0)) {
            publishStart(job, List.of(job.last().describe()));
            table.failed(job, JobFailure.of(tooLarge(partitions, others)));
            graph.release(job.last());
            return job;
        }
        planner.add(job);
        if (events.isListening()) {
            publishStart(
                    job,
                    lineage.stagesOf(job).stream()
                            .map(work -> work.stage().describe())
                            .toList());
        }
        if (job.wantedPartitions() == 0 || job.last().ledger().presentCount() > 0) {
            endThoseThatAreOver(works.get(job.last()));
        }
        return job;
    }

    private void publishStart(Job job, List<StageInfo> stages) {
        if (events.isListening()) {
            events.add(new JobStarted(
                    events.time(),
                    job.id(),
                    job.spec().name(),
                    stages,
                    job.spec().properties()));
        }
    }

    private String tooLarge(long partitions, long others) {
        return "it has " + partitions + " tasks" + (others > 0 ? " and other jobs and caches have " + others : "")
                + ", but the driver's heap has room for " + partitionLimit
                + "; use fewer partitions, uncache what is not needed, or give the driver a larger heap";
    }

    /** Records a success at partitions that are running, and ends the jobs that it completes. */
    public void publish(StageWork work, Winners winners) {
        List<Integer> changed = planner.publish(work, winners);
        if (!changed.isEmpty()) {
            new Rollback(graph, works, planner).from(work.stage(), changed);
        }
        planner.replan();
        if (work.stage().ledger().updateBytes() > resultLimit) {
            JobFailure failure = exceeded(work);
            lineage.jobsThatWant(work, 0, work.stage().partitions()).forEach(job -> fail(job, failure));
        }
        endThoseThatAreOver(work);
    }

    private void endThoseThatAreOver(StageWork work) {
        Ledger ledger = work.stage().ledger();
        while (work.isAskedForResults()) {
            Job job = work.demand().jobs().first();
            if (ledger.bytes() > resultLimit) {
                fail(job, exceeded(work));
            } else if (ledger.hasFirst(job.wantedPartitions())) {
                succeed(job);
            } else {
                return;
            }
        }
    }

    private JobFailure exceeded(StageWork work) {
        return JobFailure.of(ResultLimit.exceeded(work.stage().ledger().bytes(), resultLimit));
    }

    private void succeed(Job job) {
        List<byte[]> results = job.last().ledger().results(job.spec().partitions());
        List<StageState> updated = graph.withUpdatesToReport(job.last());
        if (job.spec().isSealing()) {
            graph.seal(job.last());
        }
        withdraw(job);
        List<JobResult.StageUpdates> updates = updated.isEmpty()
                ? List.of()
                : updated.stream().map(graph::report).toList();
        table.succeeded(job, new JobResult(results, updates));
    }

    /** Does nothing if the job has ended. */
    public void fail(Job job, JobFailure failure) {
        if (!job.hasEnded()) {
            withdraw(job);
            table.failed(job, failure);
        }
    }

    /** Fails the jobs that cannot end without one of these partitions, and that pass the test. Returns whether any did. */
    public boolean failThoseThatWant(StageWork work, int from, int to, Predicate<Job> test, JobFailure failure) {
        List<Job> jobs =
                lineage.jobsThatWant(work, from, to).stream().filter(test).toList();
        // The youngest go first, so that the oldest keeps the stages that they share instead of passing them on.
        Lists.reverse(jobs).forEach(job -> fail(job, failure));
        return !jobs.isEmpty();
    }

    public void failAll(String reason) {
        List<Job> jobs = new ArrayList<>(table.all());
        jobs.sort(Comparator.comparingLong(Job::id).reversed());
        jobs.forEach(job -> fail(job, JobFailure.of(reason)));
    }

    public void cancel(Job job) {
        withdraw(job);
        table.cancelled(job);
    }

    private void withdraw(Job job) {
        planner.withdraw(job);
        graph.release(job.last());
    }
}
