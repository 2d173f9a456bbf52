package io.dispatchery.core.pool;

import io.dispatchery.api.executor.ExecutorBackend;
import io.dispatchery.testkit.contract.ExecutorBackendContract;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.AfterEach;

class LentThreadsTest extends ExecutorBackendContract {
    private final ExecutorService host = Executors.newFixedThreadPool(CORES, work -> new Thread(work, "host"));

    @Override
    protected ExecutorBackend.Provider provider() {
        return ExecutorBackend.lending(host);
    }

    @Override
    protected boolean mayOutlive(Thread thread) {
        return thread.getName().equals("host") || super.mayOutlive(thread);
    }

    @AfterEach
    void stopTheHost() {
        host.shutdown();
    }
}
