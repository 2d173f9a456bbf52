package io.dispatchery.client.plan;

import java.io.Serializable;
import java.util.Iterator;
import java.util.function.BooleanSupplier;

/**
 * Makes the records of a partition, on an executor. Operators are records that hold only immutable values and the
 * user's functions, so that all attempts can share one copy.
 */
public interface Operator<T> extends Serializable {
    /** The records, made as they are asked for. What the iterator holds is freed when the attempt ends. */
    Iterator<T> pull(Partition partition) throws Exception;

    /** Gives every record to the sink. A chain of operators that override this runs as one loop. */
    default void push(Partition partition, Receiver<? super T> sink) throws Exception {
        for (Iterator<T> records = pull(partition); records.hasNext(); ) {
            sink.accept(records.next());
        }
    }

    /**
     * Gives the sink a sample. A step that makes one record of each lets its source do the choosing, and so is
     * spared the records that are left out.
     *
     * @param wanted asked before each record; the sink gets those for which it says true
     */
    default void sample(Partition partition, BooleanSupplier wanted, Receiver<? super T> sink) throws Exception {
        push(partition, record -> {
            if (wanted.getAsBoolean()) {
                sink.accept(record);
            }
        });
    }
}
