package io.dispatchery.client;

import io.dispatchery.api.rpc.RpcEnv;
import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.function.SerializableCallable;
import io.dispatchery.client.io.ReadFormat;
import io.dispatchery.client.io.RecordReader;
import java.io.Serializable;
import java.util.List;

/**
 * Records from outside the cluster, which {@link Dispatchery#read} makes a dataset of. For files, implement a {@link
 * ReadFormat} and use {@link FileSource}. {@code SourceContract} tests these rules:
 *
 * <ol>
 *   <li>The splits, in their order, hold every record once and in the same order, whatever size is asked for.
 *   <li>A split travels: it is serializable, and its copy gives the same records.
 *   <li>A split can be read again, also after a reader was closed half way, and gives the same records.
 *   <li>Readers are independent, so several may be open at once, on one split too.
 *   <li>A size is zero or more, or {@link Split#UNKNOWN_SIZE}. A host is a name that is not blank.
 *   <li>If the data changes after it was listed, the splits give the version that was listed, or fail.
 * </ol>
 */
@FunctionalInterface
public interface Source<T> {
    /** Lists the splits. {@link Dispatchery#read} calls it once, on the caller's thread. */
    List<? extends Split<T>> splits(Context context) throws Exception;

    /** What events and the console call the step. */
    default String name() {
        return "read";
    }

    /** A part of the records that one task reads. Neighbours that are small share a partition. */
    @FunctionalInterface
    interface Split<T> extends Serializable {
        long UNKNOWN_SIZE = -1;

        /**
         * Starts to read, on an executor's task thread. What this or the reader throws fails the attempt, which is
         * retried unless it is a {@link PermanentFailureException}.
         */
        RecordReader<T> open(TaskContext context) throws Exception;

        /** About how many bytes the records take. If any split does not know, each gets a partition of its own. */
        default long size() {
            return UNKNOWN_SIZE;
        }

        /** The hosts on which it is cheapest to read. This is only a hint, so it must be readable on any other too. */
        default List<String> preferredHosts() {
            return List.of();
        }
    }

    /** What the cluster offers a source while it lists its splits. */
    interface Context {
        /** How many bytes a partition should hold, if there are this many in all. At least one. */
        long splitSize(long totalSize);

        /** Runs the tasks in parallel on the executors, and returns their results in order. */
        <R> List<R> runAll(List<? extends SerializableCallable<R>> tasks);

        /** The loader that has the job's libraries. */
        ClassLoader classLoader();

        /** The driver's endpoints, for a source whose readers have to ask it something. */
        RpcEnv rpc();
    }
}
