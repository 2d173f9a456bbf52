package io.dispatchery.client;

import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.plan.Partition;
import io.dispatchery.task.result.ResultFunction;
import io.dispatchery.task.shuffle.ShuffleMapTask;
import java.io.Serializable;

/** Runs the stage of a dataset from its last step, and says in which step and at which record it failed. */
final class LastStep {
    private LastStep() {}

    /** What an action makes of a partition. */
    interface Computation extends Serializable {
        byte[] compute(Partition partition) throws Exception;
    }

    /** What writes a partition for later stages. */
    interface Output extends Serializable {
        void write(Partition partition) throws Exception;
    }

    record OfAction(String step, Computation computation) implements ResultFunction {
        @Override
        public byte[] compute(TaskContext context, Serializer serializer) throws Exception {
            Partition partition = Partition.of(context, serializer);
            try {
                return computation.compute(partition);
            } catch (Throwable e) {
                partition.report(step, e);
                throw e;
            }
        }
    }

    record OfOutput(String step, Output output) implements ShuffleMapTask.Body {
        @Override
        public void write(TaskContext context, Serializer serializer) throws Exception {
            Partition partition = Partition.of(context, serializer);
            try {
                output.write(partition);
            } catch (Throwable e) {
                partition.report(step, e);
                throw e;
            }
        }
    }
}
