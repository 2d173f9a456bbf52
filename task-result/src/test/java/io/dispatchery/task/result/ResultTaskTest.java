package io.dispatchery.task.result;

import io.dispatchery.api.job.Driver;
import io.dispatchery.api.job.Stage;
import io.dispatchery.api.task.Task;
import io.dispatchery.testkit.contract.TaskContract;
import java.io.IOException;
import java.util.concurrent.LinkedBlockingQueue;

class ResultTaskTest extends TaskContract {
    @Override
    protected Task.Provider provider() {
        return new ResultTask.Provider();
    }

    @Override
    protected Stage working(Driver driver) {
        int[] captured = {0};
        return ResultTask.stage(
                (context, serializer) -> serializer.serialize(context.partition() + ":" + captured[0]++),
                4,
                driver.serializer());
    }

    @Override
    protected Stage failing(Driver driver) {
        return ResultTask.stage(
                (context, serializer) -> {
                    throw new IOException("it cannot be done");
                },
                1,
                driver.serializer());
    }

    @Override
    protected Stage endless(Driver driver) {
        return ResultTask.stage(
                (context, serializer) -> new LinkedBlockingQueue<byte[]>().take(), 1, driver.serializer());
    }
}
