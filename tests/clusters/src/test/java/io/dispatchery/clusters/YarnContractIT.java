package io.dispatchery.clusters;

import io.dispatchery.api.backend.SchedulerBackend;
import io.dispatchery.backend.yarn.YarnProvider;
import io.dispatchery.testkit.contract.SchedulerBackendContract;
import java.util.List;
import java.util.Map;

class YarnContractIT extends SchedulerBackendContract {
    @Override
    protected SchedulerBackend.Provider provider() {
        return new YarnProvider();
    }

    @Override
    protected Map<String, String> settings() {
        return Map.of("node.classpath", Manager.INSTALLED_JARS);
    }

    @Override
    protected List<String> leftovers() throws Exception {
        return new Yarn().leftovers();
    }

    /** Hadoop keeps these for the whole JVM. */
    @Override
    protected boolean mayOutlive(Thread thread) {
        return super.mayOutlive(thread) || thread.getName().contains("StatisticsDataReferenceCleaner");
    }
}
