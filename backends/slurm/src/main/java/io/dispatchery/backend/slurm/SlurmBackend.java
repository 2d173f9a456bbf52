package io.dispatchery.backend.slurm;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.backend.ExecutorLaunch;
import io.dispatchery.api.backend.ExitCause;
import io.dispatchery.api.backend.SchedulerBackend;
import io.dispatchery.api.settings.StandardSettings;
import io.dispatchery.backend.launch.DriverAddress;
import io.dispatchery.backend.launch.NodeSettings;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** Submits a batch job for each executor. One thread cancels jobs and polls the state of them all. */
final class SlurmBackend implements SchedulerBackend {
    private static final Duration CLOSE_PATIENCE = Duration.ofSeconds(15);
    private static final long QUICKEST_POLL_MILLIS = 100;
    private static final int NAME_LENGTH = 64;

    private final Context context;
    private final Slurm slurm;
    private final String controller;
    private final Logs logs;
    private final long pollMillis;
    private final Map<String, Job> jobs = new ConcurrentHashMap<>();
    private final Semaphore wake = new Semaphore(0);
    private final Thread poller = new Thread(this::pollUntilClosed, "dispatchery-slurm");
    private volatile boolean closed;

    SlurmBackend(Context context) {
        this.context = context;
        String jobName = jobName(context.settings().get(StandardSettings.APPLICATION_NAME), context.applicationId());
        slurm = new Slurm(new Commands(context::scratchDirectory), jobName);
        controller = slurm.controller();
        logs = new Logs(context.settings().get(SlurmProvider.LOG_DIRECTORY), jobName);
        pollMillis = Math.max(
                QUICKEST_POLL_MILLIS,
                context.settings().get(SlurmProvider.POLL_INTERVAL).toMillis());
        poller.setDaemon(true);
        poller.start();
    }

    /** It is also a filter, where a comma would separate names, and part of a file name. */
    static String jobName(String applicationName, String applicationId) {
        String plain = applicationName.replaceAll("[^A-Za-z0-9_-]", "_");
        return plain.substring(0, Math.min(plain.length(), NAME_LENGTH)) + "-" + applicationId;
    }

    @Override
    public Optional<String> driverHost() {
        return DriverAddress.towards(controller);
    }

    @Override
    public void start(ExecutorLaunch launch) throws IOException {
        String executorId = launch.executorId();
        BatchJob batch = new BatchJob(
                launch, context.settings(), NodeSettings.sharedClassPath(context), logs.of(executorId), logs.areKept());
        String jobId = slurm.submit(batch, launch.credentials());
        context.queued(executorId, "Slurm job " + jobId + " was submitted");
        jobs.put(executorId, new Job(jobId, executorId));
    }

    @Override
    public void stop(String executorId) {
        Job job = jobs.get(executorId);
        if (job != null) {
            job.stopped = true;
            wake.release();
        }
    }

    private void pollUntilClosed() {
        try {
            while (!closed) {
                if (wake.tryAcquire(pollMillis, MILLISECONDS)) {
                    wake.drainPermits();
                }
                if (!closed && !jobs.isEmpty()) {
                    poll();
                }
            }
            cancelAll();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void poll() {
        // Taken first, so that a job which squeue lacks is one that Slurm has forgotten.
        List<Job> known = List.copyOf(jobs.values());
        try {
            Map<String, JobStatus> statuses = new HashMap<>();
            slurm.statuses().forEach(status -> statuses.put(status.id(), status));
            for (Job job : known) {
                JobStatus status = statuses.get(job.id);
                if (status == null) {
                    ended(job, ExitCause.failed("Slurm has forgotten job " + job.id + logs.tail(job.executorId)));
                } else if (!status.equals(job.status)) {
                    job.status = status;
                    report(job, status);
                }
            }
            List<String> unwanted = known.stream()
                    .filter(Job::needsCancelling)
                    .map(job -> job.id)
                    .toList();
            if (!unwanted.isEmpty()) {
                slurm.cancel(unwanted);
            }
        } catch (DispatcheryException e) {
            // Jobs outlive an outage of the controller, so the next poll tries again.
            for (Job job : known) {
                job.status = null;
                context.queued(job.executorId, String.valueOf(e.getMessage()));
            }
        }
    }

    private void report(Job job, JobStatus status) {
        switch (status.phase()) {
            case QUEUED -> context.queued(job.executorId, status.describe());
            case RUNNING -> context.running(job.executorId);
            case ENDING -> {}
            case REFUSED -> {
                job.stopped = true;
                context.refused(job.executorId, status.describe() + ", and would never start");
            }
            case FAILED -> {
                String details = job.stopped ? "" : slurm.describeExit(job.id) + logs.tail(job.executorId);
                ended(job, ExitCause.failed(status.describe() + details));
            }
            case TAKEN -> ended(job, ExitCause.preempted(status.describe()));
        }
    }

    private void ended(Job job, ExitCause cause) {
        jobs.remove(job.executorId);
        context.exited(job.executorId, cause);
    }

    private void cancelAll() throws InterruptedException {
        for (long pause = QUICKEST_POLL_MILLIS; ; pause *= 2) {
            try {
                slurm.cancelAll();
                Thread.sleep(pause);
                if (slurm.statuses().stream().allMatch(JobStatus::isOver)) {
                    return;
                }
            } catch (DispatcheryException e) {
                Thread.sleep(pause);
            }
        }
    }

    @Override
    public void close() {
        closed = true;
        wake.release();
        try {
            poller.join(CLOSE_PATIENCE.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        boolean confirmed = !poller.isAlive();
        poller.interrupt();
        logs.deleteUnlessKept();
        if (!confirmed) {
            throw new DispatcheryException("Slurm did not confirm the end of every job of " + context.applicationId()
                    + "; check with `squeue --me`");
        }
    }

    private static final class Job {
        final String id;
        final String executorId;
        volatile boolean stopped;

        /** The last that was reported. Only the poller uses it. */
        @Nullable
        JobStatus status;

        Job(String id, String executorId) {
            this.id = id;
            this.executorId = executorId;
        }

        boolean needsCancelling() {
            return stopped && status != null && !status.isOver() && status.phase() != JobStatus.Phase.ENDING;
        }
    }
}
