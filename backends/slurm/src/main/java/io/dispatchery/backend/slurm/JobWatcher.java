package io.dispatchery.backend.slurm;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.backend.ExitCause;
import io.dispatchery.api.backend.SchedulerBackend;
import io.dispatchery.backend.slurm.JobStatus.Phase;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One thread that polls the state of an application's jobs, reports it, and cancels them. Thread-safe. */
final class JobWatcher implements AutoCloseable {
    /** How long a job waits for nodes that are not avoided, or for a reason that may or may not last. */
    static final Duration QUEUE_PATIENCE = Duration.ofMinutes(5);

    private static final Duration CLOSE_PATIENCE = Duration.ofSeconds(15);
    private static final long FIRST_CLOSE_PAUSE_MILLIS = 100;

    /** A job that is ending gets pauses up to this one, so that its log is deleted last. An epilog may take minutes. */
    private static final long LAST_ENDING_PAUSE_MILLIS = 800;

    private final SchedulerBackend.Context context;
    private final Slurm slurm;
    private final Configuration configuration;
    private final Logs logs;
    private final Duration queuePatience;
    private final PollSchedule schedule;
    private final Map<String, Job> jobs = new ConcurrentHashMap<>();

    /** It is odd while {@code sbatch} runs. */
    private final AtomicLong submissions = new AtomicLong();

    /** Whether a submission has had no answer, so that Slurm may have a job that nobody knows, now or later. */
    private volatile boolean mayHaveStrays;

    private final Thread poller = new Thread(this::pollUntilClosed, "dispatchery-slurm");

    JobWatcher(
            SchedulerBackend.Context context,
            Slurm slurm,
            Configuration configuration,
            Logs logs,
            Duration queuePatience) {
        this.context = context;
        this.slurm = slurm;
        this.configuration = configuration;
        this.logs = logs;
        this.queuePatience = queuePatience;
        schedule = new PollSchedule(context.settings().get(SlurmProvider.POLL_INTERVAL));
        poller.setDaemon(true);
        poller.start();
    }

    /** Watches the job that the submission gives. */
    void add(String executorId, Supplier<JobId> submission, boolean avoidsNodes) {
        submissions.incrementAndGet();
        try {
            JobId id = submission.get();
            context.queued(executorId, "Slurm job " + id.number() + " was submitted");
            jobs.put(executorId, new Job(id, executorId, avoidsNodes));
            schedule.reset();
        } catch (DispatcheryException e) {
            if (Refusals.isInDoubt(e)) {
                mayHaveStrays = true;
                schedule.reset();
            }
            throw e;
        } finally {
            submissions.incrementAndGet();
        }
    }

    void expectEnd(String executorId) {
        if (jobs.containsKey(executorId)) {
            schedule.hurry();
        }
    }

    void cancel(String executorId) {
        Job job = jobs.get(executorId);
        if (job != null) {
            job.stopped = true;
            schedule.hurry();
        }
    }

    private void pollUntilClosed() {
        try {
            while (schedule.await()) {
                if (!jobs.isEmpty() || mayHaveStrays) {
                    poll();
                }
            }
            cancelAll();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void poll() {
        long submitted = submissions.get();
        // Taken first, so that a job which squeue lacks is one that Slurm has forgotten.
        List<Job> known = List.copyOf(jobs.values());
        try {
            Map<String, List<JobStatus>> statuses = slurm.statuses().stream()
                    .collect(Collectors.groupingBy(JobStatus::id, HashMap::new, Collectors.toList()));
            List<JobStatus> unwanted = new ArrayList<>();
            for (Job job : known) {
                JobStatus status = statuses.getOrDefault(job.id.number(), List.of()).stream()
                        .filter(copy -> job.id.mayBeOn(copy.cluster()))
                        .min(Comparator.comparing(JobStatus::phase))
                        .orElse(null);
                if (status == null) {
                    String lost = "Slurm has forgotten job " + job.id.number();
                    ended(job, ExitCause.failed(lost + logs.tail(job.executorId)));
                    continue;
                }
                report(job, status);
                if (job.stopped && status.needsCancelling()) {
                    unwanted.add(status);
                }
            }
            if (submitted % 2 == 0 && submitted == submissions.get()) {
                known.forEach(job -> statuses.remove(job.id.number()));
                statuses.values()
                        .forEach(strays -> strays.stream()
                                .filter(JobStatus::needsCancelling)
                                .forEach(unwanted::add));
            }
            slurm.cancel(unwanted);
        } catch (DispatcheryException e) {
            // Jobs outlive an outage of the controller, so the next poll tries again.
            known.forEach(job -> context.queued(job.executorId, String.valueOf(e.getMessage())));
        }
    }

    private void report(Job job, JobStatus status) {
        if (!status.state().equals(job.state)) {
            job.state = status.state();
            schedule.reset();
            if (!status.node().isEmpty()) {
                context.placed(job.executorId, status.node());
            }
        }
        switch (status.phase()) {
            case QUEUED, REFUSED, MOVED -> reportQueued(job, status);
            case RUNNING -> {
                status.timeLeft(Instant.now()).ifPresent(left -> context.expires(job.executorId, left));
                context.running(job.executorId);
            }
            case ENDING -> {}
            case FAILED -> {
                String details = job.stopped ? "" : slurm.describeExit(status) + logs.tail(job.executorId);
                ended(job, ExitCause.failed(status.describe() + details));
            }
            case TAKEN -> ended(job, ExitCause.preempted(status.describe()));
        }
    }

    private void reportQueued(Job job, JobStatus status) {
        if (job.stopped) {
            return;
        }
        boolean overdue = System.nanoTime() - job.submittedAt >= queuePatience.toNanos();
        // Some versions say this of any job that waits for the scheduler, where there are no accounts at all.
        boolean misnamed = status.reason().equals("InvalidAccount") && !configuration.keepsAccounts();
        boolean doubtful = misnamed || status.mayLast();
        boolean heldBack = job.avoidsNodes && status.node().isEmpty() && (overdue || status.lacksNodes());
        if (heldBack && slurm.stopAvoidingNodes(status)) {
            job.avoidsNodes = false;
            schedule.reset();
        } else if (doubtful ? overdue : status.phase() == Phase.REFUSED) {
            job.stopped = true;
            context.exited(job.executorId, ExitCause.failed(status.describe() + ", and would never start"));
        } else {
            context.queued(job.executorId, status.describe());
        }
    }

    private void ended(Job job, ExitCause cause) {
        jobs.remove(job.executorId);
        context.exited(job.executorId, cause);
    }

    private void cancelAll() throws InterruptedException {
        boolean cancelled = false;
        for (long pause = FIRST_CLOSE_PAUSE_MILLIS; ; pause *= 2) {
            try {
                if (!cancelled) {
                    slurm.cancelAll();
                }
                Thread.sleep(pause);
                List<JobStatus> statuses = slurm.statuses();
                cancelled = statuses.stream().noneMatch(JobStatus::needsCancelling);
                boolean ending = statuses.stream().anyMatch(status -> status.phase() == Phase.ENDING);
                if (cancelled && (!ending || pause >= LAST_ENDING_PAUSE_MILLIS)) {
                    return;
                }
            } catch (DispatcheryException e) {
                Thread.sleep(pause);
            }
        }
    }

    /** Cancels every job. */
    @Override
    public void close() {
        schedule.close();
        try {
            poller.join(CLOSE_PATIENCE.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        if (poller.isAlive()) {
            poller.interrupt();
            throw new DispatcheryException(
                    "Slurm did not confirm the end of every job; once it answers, run `scancel --name="
                            + slurm.jobName() + "`");
        }
    }

    private static final class Job {
        final JobId id;
        final String executorId;
        final long submittedAt = System.nanoTime();
        volatile boolean stopped;

        /** Only the poller uses this and the state. */
        boolean avoidsNodes;

        @Nullable
        String state;

        Job(JobId id, String executorId, boolean avoidsNodes) {
            this.id = id;
            this.executorId = executorId;
            this.avoidsNodes = avoidsNodes;
        }
    }
}
