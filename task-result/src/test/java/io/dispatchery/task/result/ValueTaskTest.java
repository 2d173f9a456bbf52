package io.dispatchery.task.result;

import io.dispatchery.api.job.Driver;
import io.dispatchery.api.job.Stage;
import io.dispatchery.api.task.Task;
import io.dispatchery.testkit.contract.TaskContract;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.LinkedBlockingQueue;

class ValueTaskTest extends TaskContract {
    @Override
    protected Task.Provider provider() {
        return new ValueTask.Provider();
    }

    /** A value has one partition, so the suite sees two values through a stage that passes their results on. */
    @Override
    protected Stage working(Driver driver) {
        Stage large = ValueTask.stage(none -> new int[Values.SMALL_BYTES], driver.serializer());
        return ResultTask.stage(
                        (context, serializer) ->
                                context.input(context.partition()).result(),
                        2,
                        driver.serializer())
                .withInputs(List.of(
                        Stage.Input.oneToOne(adding(7, large, driver), 0),
                        Stage.Input.oneToOne(adding(8, large, driver), 1)));
    }

    private static Stage adding(int amount, Stage array, Driver driver) {
        byte[] constant = Values.encode(amount, driver.serializer()).toByteArray();
        return ValueTask.withArguments(
                ValueTask.stage(both -> ((int[]) both.get(1))[0] += (Integer) both.get(0), driver.serializer()),
                List.of(new ValueTask.Constant(constant), new ValueTask.Produced(array, 0)));
    }

    @Override
    protected Stage failing(Driver driver) {
        return ValueTask.stage(
                none -> {
                    throw new IOException("it cannot be done");
                },
                driver.serializer());
    }

    @Override
    protected Stage endless(Driver driver) {
        return ValueTask.stage(none -> new LinkedBlockingQueue<>().take(), driver.serializer());
    }
}
