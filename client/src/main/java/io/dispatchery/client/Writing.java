package io.dispatchery.client;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.job.JobResult;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.metrics.Metric;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.plan.CallSite;
import io.dispatchery.client.plan.Operator;
import io.dispatchery.client.plan.Partition;

/** Takes a sink through one write: it begins, the attempts write, and the winners are committed or all is aborted. */
final class Writing {
    private Writing() {}

    static <T> void run(Dataset<T> dataset, Sink<? super T> sink) {
        try {
            complete(dataset, sink, begin(dataset, sink));
        } catch (Exception e) {
            throw unchecked(sink.name() + " failed", e);
        }
    }

    /** Begins on this thread. The job is done once its write is committed, and fails once that is aborted. */
    static <T> Job<Void> start(Dataset<T> dataset, Sink<? super T> sink) {
        try {
            return submit(dataset, sink, begin(dataset, sink));
        } catch (Exception e) {
            throw unchecked(sink.name() + " failed", e);
        }
    }

    private static <T> Sink.Write<? super T, ?> begin(Dataset<T> dataset, Sink<? super T> sink) throws Exception {
        return sink.begin(
                new Context(dataset.partitions(), dataset.session.driver().jobClassLoader()));
    }

    private static <T, R> void complete(Dataset<T> dataset, Sink<?> sink, Sink.Write<? super T, R> write)
            throws Exception {
        try {
            write.commit(dataset.session.run(job(dataset, sink, write.writers()), Results<R>::toList));
        } catch (Exception | Error e) {
            abort(write, e);
            throw e;
        }
    }

    @SuppressWarnings("NullAway") // Null is the only Void.
    private static <T, R> Job<Void> submit(Dataset<T> dataset, Sink<?> sink, Sink.Write<? super T, R> write)
            throws Exception {
        try {
            JobSpec job = job(dataset, sink, write.writers());
            return dataset.session.start(job, new Ending<>(dataset.session, job, write), results -> null);
        } catch (Exception | Error e) {
            abort(write, e);
            throw e;
        }
    }

    private static <T> JobSpec job(Dataset<T> dataset, Sink<?> sink, Sink.Writers<? super T, ?> writers) {
        String step = CallSite.label(sink.name());
        return dataset.job(sink.name(), writers, records -> new WritePartition<T>(step, records, writers));
    }

    private static void abort(Sink.Write<?, ?> write, Throwable reason) {
        // An interrupt that ended the job must not also end the cleaning up.
        boolean interrupted = Thread.interrupted();
        try {
            write.abort();
        } catch (Exception also) {
            reason.addSuppressed(also);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** What the caller gets for an exception that a source or a sink threw on the driver. */
    static RuntimeException unchecked(String what, Exception failure) {
        if (failure instanceof InterruptedException) {
            Thread.currentThread().interrupt();
        }
        return failure instanceof RuntimeException same
                ? same
                : new DispatcheryException(what + ": " + failure, failure);
    }

    private record Context(int partitions, ClassLoader classLoader) implements Sink.Context {}

    /** Ends a write that no caller waits for. */
    private record Ending<R>(Session session, JobSpec job, Sink.Write<?, R> write) implements JobSequence.Steps {
        @Override
        public void finish(JobResult result) throws Exception {
            write.commit(session.<R>results(job, result).toList());
        }

        @Override
        public void abort() throws Exception {
            write.abort();
        }
    }

    /** One record: the attempt's receipt. */
    private record WritePartition<T>(String step, Operator<T> records, Sink.Writers<? super T, ?> writers)
            implements LastStep.Computation {
        @Override
        public byte[] compute(Partition partition) throws Exception {
            TaskContext context = partition.context();
            Sink.Writer<? super T, ?> writer = writers.open(context);
            long[] count = {0};
            Object receipt;
            try {
                // A sink may hold records back, and refuse one while it is given a later one.
                records.push(partition.readAhead(), record -> {
                    writer.write(record);
                    count[0]++;
                });
                receipt = writer.finish();
            } catch (Exception | Error e) {
                try {
                    writer.abort();
                } catch (Exception also) {
                    e.addSuppressed(also);
                }
                throw e;
            }
            context.metrics().add(Metric.RECORDS_OUT, count[0]);
            return Actions.one(receipt, context, partition.serializer());
        }
    }
}
