package io.dispatchery.examples.allreduce;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.job.Needs;
import io.dispatchery.api.job.Stage;
import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.api.task.Task;
import java.nio.ByteBuffer;
import java.util.List;

/** The task kind {@code all-reduce}: each partition's one record is the sum of the vectors of all partitions. */
public final class AllReduce implements Task.Provider {
    /** The input's records are {@code double[]} of this length. */
    public static Stage stage(Stage vectors, int length) {
        ByteSink payload = new ByteSink();
        payload.writeVarLong(length);
        return Stage.of("all-reduce", payload.toByteArray(), vectors.partitions())
                .withInputs(List.of(Stage.Input.oneToOne(vectors, 0)))
                .withNeeds(Needs.ONE_CORE.asGang());
    }

    @Override
    public String name() {
        return "all-reduce";
    }

    @Override
    public Task prepare(byte[] payload, Task.Context host) {
        int length = new ByteSource(payload).readCount();
        return context -> {
            double[] own = new double[length];
            context.readRecords(0, double[].class).forEach(vector -> add(own, vector));
            ByteBuffer encoded = ByteBuffer.allocate(length * Double.BYTES);
            encoded.asDoubleBuffer().put(own);

            // Every member adds in the order of the partitions, so all get the same bits.
            double[] total = new double[length];
            for (byte[] theirs : context.gang().allGather(encoded.array())) {
                ByteBuffer.wrap(theirs).asDoubleBuffer().get(own);
                add(total, own);
            }
            context.writeRecords().write(total);
            return new byte[0];
        };
    }

    private static void add(double[] sum, double[] vector) {
        if (vector.length != sum.length) {
            throw new PermanentFailureException("a vector has " + vector.length + " elements, not " + sum.length);
        }
        for (int i = 0; i < sum.length; i++) {
            sum[i] += vector[i];
        }
    }
}
