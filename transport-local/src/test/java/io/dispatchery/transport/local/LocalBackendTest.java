package io.dispatchery.transport.local;

import io.dispatchery.api.backend.SchedulerBackend;
import io.dispatchery.testkit.contract.SchedulerBackendContract;

class LocalBackendTest extends SchedulerBackendContract {
    @Override
    protected SchedulerBackend.Provider provider() {
        return new LocalBackendProvider();
    }
}
