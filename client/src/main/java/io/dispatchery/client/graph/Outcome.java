package io.dispatchery.client.graph;

import io.dispatchery.api.job.JobFailedException;
import io.dispatchery.api.job.JobHandle;
import io.dispatchery.task.result.Values;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;

/** How a node ended. Looking into it may read a file or decode an exception, so the scheduler's loop never does. */
public sealed interface Outcome {
    /** The value will not change, and the driver has a result that {@linkplain Values#holdsValue holds} it. */
    record Held(Supplier<byte[]> result) implements Outcome {}

    /** The value is in the cluster, and {@link RefGraph#read} brings it. */
    record Remote() implements Outcome {}

    /** There is no value. Each call of the supplier gives a new exception. */
    record Failed(Supplier<JobFailedException> exception) implements Outcome {
        public static Failed of(String reason) {
            return new Failed(() -> new JobFailedException(reason, null));
        }

        /** The job has ended without a result. */
        static Failed of(JobHandle job) {
            return new Failed(() -> {
                try {
                    job.get();
                    throw new IllegalStateException("job " + job.id() + " has succeeded");
                } catch (ExecutionException e) {
                    return (JobFailedException) e.getCause();
                } catch (CancellationException | InterruptedException e) {
                    return new JobFailedException("job " + job.id() + " was cancelled", null);
                }
            });
        }

        /** The same cause, as the failure of a node that depends on the one that failed. */
        Failed inheritedBy(String name) {
            return prefixed("\"" + name + "\" lacks an argument: ");
        }

        Failed prefixed(String text) {
            return new Failed(() -> {
                JobFailedException first = exception.get();
                JobFailedException own = new JobFailedException(text + first.getMessage(), first.getCause());
                for (Throwable suppressed : first.getSuppressed()) {
                    own.addSuppressed(suppressed);
                }
                return own;
            });
        }
    }
}
