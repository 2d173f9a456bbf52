package io.dispatchery.core.scheduler;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import io.dispatchery.core.scheduler.attempt.Attempt;
import io.dispatchery.core.scheduler.attempt.Attempts;
import io.dispatchery.core.scheduler.cluster.ExecutorState;
import io.dispatchery.core.scheduler.graph.StageGraph;
import io.dispatchery.core.scheduler.job.Job;
import io.dispatchery.core.scheduler.plan.Jobs;
import java.util.HashMap;
import java.util.Map;

/** Cancels jobs gently: their attempts are recalled, and those that have started keep their inputs until they end. */
final class Recalls {
    private final StageGraph graph;
    private final Jobs jobs;
    private final Attempts attempts;

    /** The attempts that executors still hold, by the id of the job whose cancellation recalled them. */
    private final SetMultimap<Long, Attempt> byJob = LinkedHashMultimap.create();

    private final Map<Attempt, Long> jobOf = new HashMap<>();

    Recalls(StageGraph graph, Jobs jobs, Attempts attempts) {
        this.graph = graph;
        this.jobs = jobs;
        this.attempts = attempts;
    }

    void cancel(Job job) {
        attempts.recalling(() -> jobs.cancel(job), attempt -> {
            byJob.put(job.id(), attempt);
            jobOf.put(attempt, job.id());
            attempt.stage().inputs().forEach(edge -> graph.retain(edge.producer()));
        });
    }

    /** Kills what runs on since this job was cancelled. */
    void kill(long jobId) {
        for (Attempt attempt : byJob.get(jobId)) {
            if (attempt.status() == Attempt.Status.RECALLED && attempts.isHeld(attempt)) {
                attempts.kill(attempt, "killed");
            }
        }
    }

    /** The executor says that the recall of this attempt came too late. */
    void started(ExecutorState executor, long attemptId) {
        Attempt attempt = attempts.on(executor).covering(attemptId);
        if (attempt != null) {
            attempt.launch().job().started();
        }
    }

    /** Lets go of the inputs of the recalled attempts that have ended. */
    void endTurn() {
        for (Attempt attempt = attempts.pollEndedRecall(); attempt != null; attempt = attempts.pollEndedRecall()) {
            byJob.remove(jobOf.remove(attempt), attempt);
            attempt.stage().inputs().forEach(edge -> graph.release(edge.producer()));
        }
    }
}
