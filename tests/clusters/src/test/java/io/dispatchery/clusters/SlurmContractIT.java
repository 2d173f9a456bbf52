package io.dispatchery.clusters;

import io.dispatchery.api.backend.SchedulerBackend;
import io.dispatchery.backend.slurm.SlurmProvider;
import io.dispatchery.testkit.contract.SchedulerBackendContract;
import java.util.List;
import java.util.Map;

class SlurmContractIT extends SchedulerBackendContract {
    @Override
    protected SchedulerBackend.Provider provider() {
        return new SlurmProvider();
    }

    @Override
    protected Map<String, String> settings() {
        return Map.of(
                "host", Slurm.LOGIN_NODE, "node.classpath", Manager.INSTALLED_JARS, "slurm.poll.interval", "200ms");
    }

    @Override
    protected List<String> leftovers() throws Exception {
        return new Slurm().leftovers();
    }
}
