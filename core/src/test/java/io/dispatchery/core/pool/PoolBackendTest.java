package io.dispatchery.core.pool;

import io.dispatchery.api.executor.ExecutorBackend;
import io.dispatchery.testkit.contract.ExecutorBackendContract;

class PoolBackendTest extends ExecutorBackendContract {
    @Override
    protected ExecutorBackend.Provider provider() {
        return new ThreadPoolBackend.Provider();
    }
}
