package io.dispatchery.client.graph;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.job.Driver;
import io.dispatchery.api.job.JobFailedException;
import io.dispatchery.api.job.JobHandle;
import io.dispatchery.api.job.JobResult;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Lease;
import io.dispatchery.api.job.SchedulerLoop;
import io.dispatchery.api.job.Stage;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs the jobs of a graph from the scheduler's loop, and counts their accumulator updates before they are over. */
final class GraphJobs {
    private final Driver driver;
    private final SchedulerLoop loop;
    private final UpdateCounter counter;

    /** One of its methods is called once, on the loop. */
    interface Observer {
        void succeeded(byte[] result);

        void failed(Outcome.Failed failure);
    }

    GraphJobs(Driver driver, UpdateCounter counter) {
        this.driver = driver;
        this.loop = driver.loop();
        this.counter = counter;
    }

    Lease retain(Stage stage, JobSpec owner) {
        return loop.retain(stage, requireNonNull(owner.classLoader()));
    }

    /** To be called on the loop. */
    JobHandle submit(JobSpec spec, Observer observer) {
        Run run = new Run(spec, observer);
        JobHandle job = loop.submit(spec, run);
        run.job = job;
        return job;
    }

    private final class Run implements Consumer<@Nullable JobResult> {
        private final JobSpec spec;
        private final Observer observer;
        private @Nullable JobHandle job;

        Run(JobSpec spec, Observer observer) {
            this.spec = spec;
            this.observer = observer;
        }

        @Override
        public void accept(@Nullable JobResult result) {
            JobHandle ended = requireNonNull(job);
            if (result == null) {
                observer.failed(Outcome.Failed.of(ended));
            } else if (result.updates().isEmpty()) {
                observer.succeeded(result.results().get(0));
            } else if (spec.parentId() >= 0 && addsToAccumulator(result)) {
                observer.failed(
                        Outcome.Failed.of(
                                "the subtask \"" + spec.name()
                                        + "\" added to an accumulator, which would count it again whenever its parent runs again; return the amount, and add it in the task that the driver started"));
            } else {
                loop.callbacks().execute(() -> count(ended, result));
            }
        }

        /** The ids of users' accumulators are not negative. */
        private boolean addsToAccumulator(JobResult result) {
            return result.updates().stream()
                    .filter(stage -> stage.stage() == spec.last())
                    .flatMap(stage -> stage.updates().stream())
                    .anyMatch(update -> update.accumulatorId() >= 0);
        }

        private void count(JobHandle ended, JobResult result) {
            try {
                counter.count(result.updates(), driver.serializer(requireNonNull(spec.classLoader())));
            } catch (Throwable e) {
                String reason = "job " + ended.id() + " failed on the driver: " + e;
                loop.execute(() -> observer.failed(new Outcome.Failed(() -> new JobFailedException(reason, e))));
                return;
            }
            ended.acknowledgeUpdates();
            loop.execute(() -> observer.succeeded(result.results().get(0)));
        }
    }
}
