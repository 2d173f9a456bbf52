package io.dispatchery.backend.process;

import io.dispatchery.api.backend.SchedulerBackend;
import io.dispatchery.testkit.contract.SchedulerBackendContract;

class ProcessBackendTest extends SchedulerBackendContract {
    @Override
    protected SchedulerBackend.Provider provider() {
        return new ProcessBackend.Provider();
    }
}
