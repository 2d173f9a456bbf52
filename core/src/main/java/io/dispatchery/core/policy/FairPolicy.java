package io.dispatchery.core.policy;

import com.google.auto.service.AutoService;
import io.dispatchery.api.plugin.PluginContext;
import io.dispatchery.api.policy.SchedulingPolicy;

/** Jobs share the slots in proportion to their weights. */
@AutoService(SchedulingPolicy.Provider.class)
public final class FairPolicy implements SchedulingPolicy.Provider {
    public FairPolicy() {}

    @Override
    public String name() {
        return "fair";
    }

    @Override
    public SchedulingPolicy create(PluginContext context) {
        return SchedulingPolicy.Share::fairRank;
    }
}
