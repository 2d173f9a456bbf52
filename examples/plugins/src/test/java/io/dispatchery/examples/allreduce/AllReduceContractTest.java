package io.dispatchery.examples.allreduce;

import static org.junit.jupiter.api.Assumptions.abort;

import io.dispatchery.api.job.Driver;
import io.dispatchery.api.job.Stage;
import io.dispatchery.api.task.Task;
import io.dispatchery.testkit.contract.TaskContract;
import java.util.List;

class AllReduceContractTest extends TaskContract {
    private static final List<List<double[]>> VECTORS =
            List.of(List.of(new double[] {1, 2}, new double[] {3, 4}), List.of(new double[] {5, 6}));

    @Override
    protected Task.Provider provider() {
        return new AllReduce();
    }

    @Override
    protected Stage working(Driver driver) {
        return AllReduce.stage(records(driver, VECTORS), 2);
    }

    @Override
    protected Stage failing(Driver driver) {
        return AllReduce.stage(records(driver, VECTORS), 3);
    }

    @Override
    protected Stage endless(Driver driver) {
        return abort("an all-reduce always ends");
    }
}
