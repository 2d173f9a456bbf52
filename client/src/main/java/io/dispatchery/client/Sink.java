package io.dispatchery.client;

import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.io.WriteFormat;
import java.io.Serializable;
import java.util.List;

/**
 * Where {@link Dataset#write} puts records. Every attempt at a partition writes on its own, and the driver commits one
 * winner for each. For files, implement a {@link WriteFormat} and use {@link FileSink}. {@code SinkContract} tests these
 * rules:
 *
 * <ol>
 *   <li>A commit publishes every record of the winners, once. Empty partitions, and no partitions, are valid.
 *   <li>The {@link Writers} and the receipts travel: they are serializable, and their copies work as they do.
 *   <li>Nothing is visible before the commit.
 *   <li>Nothing that another attempt wrote is ever visible, whether it aborted, finished, vanished or still runs.
 *   <li>A writer takes each record as it is at the call, since the caller may change it afterwards.
 *   <li>An abort publishes nothing, and the write can be made again.
 *   <li>A write whose driver died publishes nothing, and the write can be made again.
 * </ol>
 */
@FunctionalInterface
public interface Sink<T> {
    /** Checks the destination and prepares it, before any task runs. {@link Dataset#write} calls it on the caller's thread. */
    Write<T, ?> begin(Context context) throws Exception;

    /** What events and the console call the step. */
    default String name() {
        return "write";
    }

    /** What a sink is told about a write. */
    interface Context {
        int partitions();

        /** The loader that has the job's libraries. */
        ClassLoader classLoader();
    }

    /**
     * The driver's side of one write.
     *
     * @param <R> the receipt, by which an attempt tells the driver what it wrote
     */
    interface Write<T, R> {
        Writers<T, R> writers();

        /** Publishes what these attempts wrote, and discards the rest. There is a receipt for each partition, in order. */
        void commit(List<R> winners) throws Exception;

        /** Discards all that was written. It is called if the job or the commit fails; attempts may still be running. */
        void abort() throws Exception;
    }

    /** The part of a write that travels to the executors. */
    @FunctionalInterface
    interface Writers<T, R> extends Serializable {
        /** Starts an attempt, on its task thread. {@link TaskContext#attemptId} tells it from the others of this write. */
        Writer<T, R> open(TaskContext context) throws Exception;
    }

    /** One attempt at one partition. What it throws is retried, unless that is a {@link PermanentFailureException}. */
    interface Writer<T, R> {
        void write(T record) throws Exception;

        /** Makes the records outlast this executor, still unpublished, and frees what the writer holds. */
        R finish() throws Exception;

        /** Frees what the writer holds. It is called if the attempt fails before {@link #finish} has returned. */
        void abort() throws Exception;
    }
}
