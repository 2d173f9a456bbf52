package io.dispatchery.core.host;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.plugin.PluginContext;
import io.dispatchery.api.settings.StandardSettings;
import io.dispatchery.api.task.Interceptor;
import io.dispatchery.core.plugin.PluginType;
import io.dispatchery.core.plugin.Plugins;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;

/** The interceptors of a driver or an executor, outermost first. */
public record Interceptors(List<Interceptor> all) {
    public static Interceptors start(Plugins plugins, PluginContext host) {
        List<Interceptor> all = new ArrayList<>();
        for (String name : new LinkedHashSet<>(host.settings().get(StandardSettings.INTERCEPTORS))) {
            Interceptor.Provider provider = plugins.get(PluginType.INTERCEPTOR, name);
            all.add(plugins.create(provider, () -> provider.create(host)));
        }
        return new Interceptors(List.copyOf(all));
    }

    /** The job as the interceptors leave it. To be called on the thread that submits it. */
    public JobSpec onSubmit(JobSpec given) {
        JobSpec job = given;
        for (int i = 0; i < all.size(); i++) {
            job = all.get(i).onSubmit(job);
            if (job == null
                    || job.last() != given.last()
                    || job.partitions() != given.partitions()
                    || job.classLoader() != given.classLoader()) {
                throw new DispatcheryException("the interceptor "
                        + all.get(i).getClass().getName()
                        + " did not return the stage, the partitions and the class loader of "
                        + given + ", and may change only its options");
            }
        }
        return job;
    }
}
