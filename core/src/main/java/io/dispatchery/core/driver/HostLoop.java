package io.dispatchery.core.driver;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.job.JobHandle;
import io.dispatchery.api.job.JobResult;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Lease;
import io.dispatchery.api.job.SchedulerLoop;
import io.dispatchery.api.job.Stage;
import io.dispatchery.core.code.Code;
import io.dispatchery.core.scheduler.Scheduler;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Brings the host's jobs, leases and steps to the scheduler's loop. */
final class HostLoop implements SchedulerLoop {
    private final DriverParts parts;
    private final SchedulerShell scheduler;
    private final AtomicLong nextJobId = new AtomicLong();

    HostLoop(DriverParts parts) {
        this.parts = parts;
        this.scheduler = parts.scheduler;
    }

    @Override
    public void execute(Runnable step) {
        scheduler.execute(step);
    }

    @Override
    public void executeLater(Runnable step) {
        scheduler.executeLater(step);
    }

    @Override
    public void admit() {
        parts.admit();
    }

    @Override
    public JobHandle submit(JobSpec spec, @Nullable Consumer<@Nullable JobResult> onEnd) {
        ClassLoader loader = requireNonNull(spec.classLoader());
        SubmittedJob job = new SubmittedJob(
                nextJobId.getAndIncrement(),
                spec.name(),
                scheduler,
                parts.serializers.of(loader),
                parts.callbacks,
                onEnd);
        scheduler.post("submission of job", job.id(), new Submission(job, spec, parts.loaders.codeOf(loader)));
        return job;
    }

    /** No lambda, since one that captures is slow to make until the optimizing compiler has come to it. */
    private final class Submission implements Consumer<Scheduler> {
        private final SubmittedJob job;
        private final JobSpec spec;
        private final Code code;

        Submission(SubmittedJob job, JobSpec spec, Code code) {
            this.job = job;
            this.spec = spec;
            this.code = code;
        }

        @Override
        public void accept(Scheduler state) {
            if (spec.last().dependsOnBroadcasts()) {
                parts.broadcastUses.hold(spec.last());
                job.whenOver(() -> parts.broadcastUses.release(spec.last()));
            }
            state.submit(job.id(), spec, code, job);
        }
    }

    @Override
    public Lease retain(Stage stage, ClassLoader loader) {
        Code code = parts.loaders.codeOf(loader);
        scheduler.post("new lease", state -> {
            parts.broadcastUses.hold(stage);
            state.retain(stage, code);
        });
        AtomicBoolean released = new AtomicBoolean();
        return () -> {
            if (!released.getAndSet(true)) {
                scheduler.post("end of a lease", state -> {
                    state.release(stage);
                    parts.broadcastUses.release(stage);
                });
            }
        };
    }

    @Override
    public @Nullable JobSpec follow(String executorId, long attemptId, Runnable onEnd) {
        return scheduler
                .ask(state -> state.follow(executorId, attemptId, () -> scheduler.execute(onEnd)))
                .orElse(null);
    }

    @Override
    public Executor callbacks() {
        return parts.callbacks.forCaller();
    }
}
