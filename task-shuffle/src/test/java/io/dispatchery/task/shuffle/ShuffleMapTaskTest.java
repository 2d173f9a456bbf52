package io.dispatchery.task.shuffle;

import io.dispatchery.api.job.Driver;
import io.dispatchery.api.job.Stage;
import io.dispatchery.api.task.Task;
import io.dispatchery.testkit.contract.TaskContract;

class ShuffleMapTaskTest extends TaskContract {
    @Override
    protected Task.Provider provider() {
        return new ShuffleMapTask.Provider();
    }

    @Override
    protected Stage working(Driver driver) {
        int[] captured = {0};
        return stage(driver, 4, (context, serializer) -> {
            PairWriter<Integer, Integer> writer =
                    Shuffle.<Integer, Integer>byHash(5, null).writer(context, serializer);
            for (int key = 0; key < 100; key++) {
                writer.write(key, context.partition() + captured[0]++);
            }
            writer.finish();
        });
    }

    @Override
    protected Stage failing(Driver driver) {
        return stage(driver, 1, (context, serializer) -> {
            PairWriter<Integer, Integer> writer =
                    Shuffle.<Integer, Integer>by(5, (key, partitions) -> key).writer(context, serializer);
            writer.write(4, 0);
            writer.write(5, 0);
            writer.finish();
        });
    }

    @Override
    protected Stage endless(Driver driver) {
        return stage(driver, 1, (context, serializer) -> {
            PairWriter<Integer, Integer> writer =
                    Shuffle.<Integer, Integer>byHash(5, null).writer(context, serializer);
            for (int key = 0; ; key++) {
                writer.write(key, key);
                Thread.sleep(1);
            }
        });
    }

    private static Stage stage(Driver driver, int partitions, ShuffleMapTask.Body body) {
        return Stage.of(ShuffleMapTask.KIND, ShuffleMapTask.payload(body, driver.serializer()), partitions);
    }
}
