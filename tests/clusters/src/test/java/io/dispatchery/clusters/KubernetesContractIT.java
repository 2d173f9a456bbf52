package io.dispatchery.clusters;

import io.dispatchery.api.backend.SchedulerBackend;
import io.dispatchery.backend.kubernetes.KubernetesProvider;
import io.dispatchery.testkit.contract.SchedulerBackendContract;
import java.util.List;
import java.util.Map;

class KubernetesContractIT extends SchedulerBackendContract {
    @Override
    protected SchedulerBackend.Provider provider() {
        return new KubernetesProvider();
    }

    @Override
    protected Map<String, String> settings() {
        // The first process of a container cannot freeze itself.
        return Map.of("kubernetes.pod.template", Kubernetes.template("shareProcessNamespace: true"));
    }

    @Override
    protected List<String> leftovers() throws Exception {
        return new Kubernetes().leftovers();
    }

    /** Java 17 has no way to close its HTTP client, whose threads end once it is collected. */
    @Override
    protected boolean mayOutlive(Thread thread) {
        return super.mayOutlive(thread) || thread.getName().startsWith("HttpClient-");
    }
}
