package io.dispatchery.core.mdc;

import com.google.auto.service.AutoService;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.plugin.PluginContext;
import io.dispatchery.api.task.Interceptor;
import io.dispatchery.api.task.TaskContext;
import java.util.HashMap;
import java.util.Map;

/** Makes each entry of the caller's MDC a property of the job, and each such property an entry while an attempt runs. */
public final class MdcInterceptor implements Interceptor {
    private static final String PREFIX = "mdc.";

    private MdcInterceptor() {}

    @Override
    public JobSpec onSubmit(JobSpec job) {
        Mdc mdc = Mdc.of(job.classLoader());
        Map<String, String> entries = mdc == null ? Map.of() : mdc.get();
        if (entries.isEmpty()) {
            return job;
        }
        Map<String, String> properties = new HashMap<>();
        entries.forEach((key, value) -> {
            // Some providers let an entry be null.
            if (key != null && value != null) {
                properties.put(PREFIX + key, value);
            }
        });
        properties.putAll(job.properties());
        return job.withProperties(properties);
    }

    @Override
    public void intercept(TaskContext context, Attempt attempt) throws Exception {
        Map<String, String> entries = entriesIn(context.properties());
        Mdc mdc = entries.isEmpty() ? null : Mdc.of(Thread.currentThread().getContextClassLoader());
        if (mdc == null) {
            attempt.run();
            return;
        }
        Map<String, String> before = mdc.get();
        mdc.set(entries);
        try {
            attempt.run();
        } finally {
            mdc.set(before);
        }
    }

    private static Map<String, String> entriesIn(Map<String, String> properties) {
        if (properties.isEmpty()) {
            return Map.of();
        }
        Map<String, String> entries = new HashMap<>();
        properties.forEach((key, value) -> {
            if (key.startsWith(PREFIX)) {
                entries.put(key.substring(PREFIX.length()), value);
            }
        });
        return entries;
    }

    /** Offers the interceptor {@code mdc}. */
    @AutoService(Interceptor.Provider.class)
    public static final class Provider implements Interceptor.Provider {
        public Provider() {}

        @Override
        public String name() {
            return "mdc";
        }

        @Override
        public Interceptor create(PluginContext context) {
            return new MdcInterceptor();
        }
    }
}
