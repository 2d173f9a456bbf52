package io.dispatchery.client;

import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.plan.Partition;
import io.dispatchery.task.result.ResultFunction;
import io.dispatchery.task.shuffle.ShuffleMapTask;

/** The step that runs a dataset's stage. If the attempt fails, it says in which step and at which record. */
interface LastStep {
    /** What failures call the step. */
    String step();

    /** What an action makes of a partition. */
    interface Computation extends LastStep, ResultFunction {
        byte[] compute(Partition partition) throws Exception;

        @Override
        default byte[] compute(TaskContext context, Serializer serializer) throws Exception {
            Partition partition = Partition.of(context, serializer);
            try {
                return compute(partition);
            } catch (Throwable e) {
                partition.report(step(), e);
                throw e;
            }
        }
    }

    /** What writes a partition for later stages. */
    interface Output extends LastStep, ShuffleMapTask.Body {
        void write(Partition partition) throws Exception;

        @Override
        default void write(TaskContext context, Serializer serializer) throws Exception {
            Partition partition = Partition.of(context, serializer);
            try {
                write(partition);
            } catch (Throwable e) {
                partition.report(step(), e);
                throw e;
            }
        }
    }
}
