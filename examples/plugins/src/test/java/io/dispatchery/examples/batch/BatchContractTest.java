package io.dispatchery.examples.batch;

import io.dispatchery.api.backend.SchedulerBackend;
import io.dispatchery.testkit.contract.SchedulerBackendContract;
import io.dispatchery.api.job.Needs;
import java.util.List;

class BatchContractTest extends SchedulerBackendContract {
    private final FakeScheduler scheduler = new FakeScheduler(2);

    @Override
    protected SchedulerBackend.Provider provider() {
        return new BatchBackendProvider(scheduler);
    }

    @Override
    protected List<String> leftovers() {
        return scheduler.unfinished();
    }

    @Override
    protected List<Needs> specialNeeds() {
        return List.of(Needs.ONE_CORE.withCores(2).withResource("gpu", 2));
    }
}
