package io.dispatchery.core.mdc;

import com.google.auto.service.AutoService;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.plugin.PluginContext;
import io.dispatchery.api.task.Interceptor;
import io.dispatchery.api.task.TaskContext;
import java.lang.ref.WeakReference;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes each entry of the caller's MDC a property of the job, and each such property an entry while an attempt runs. */
public final class MdcInterceptor implements Interceptor {
    private static final String PREFIX = "mdc.";

    /** What the last loader gave, since most attempts have the loader of the one before. It keeps no loader alive. */
    private volatile Found last = new Found(new WeakReference<>(null), null);

    /** The MDC is null if the loader has none. */
    private record Found(
            WeakReference<ClassLoader> loader, @Nullable WeakReference<Mdc> mdc) {}

    private MdcInterceptor() {}

    private @Nullable Mdc mdcOf(@Nullable ClassLoader loader) {
        Found found = last;
        Mdc mdc = found.mdc == null ? null : found.mdc.get();
        if (found.loader.get() != loader || (mdc == null && found.mdc != null)) {
            mdc = Mdc.of(loader);
            last = new Found(new WeakReference<>(loader), mdc == null ? null : new WeakReference<>(mdc));
        }
        return mdc;
    }

    @Override
    public JobSpec onSubmit(JobSpec job) {
        Mdc mdc = mdcOf(job.classLoader());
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
        Mdc mdc = mdcOf(Thread.currentThread().getContextClassLoader());
        if (mdc == null) {
            attempt.run();
            return;
        }
        // Even a job with no entries is wrapped, since what its tasks put there must not reach the next job's.
        Map<String, String> before = mdc.replace(entriesIn(context.properties()));
        try {
            attempt.run();
        } finally {
            var unused = mdc.replace(before);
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
