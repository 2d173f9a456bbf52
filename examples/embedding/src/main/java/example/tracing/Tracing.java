package example.tracing;

import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.plugin.PluginContext;
import io.dispatchery.api.task.Interceptor;
import io.dispatchery.api.task.TaskContext;
import io.opentelemetry.api.GlobalOpenTelemetry;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.Scope;
import io.opentelemetry.context.propagation.TextMapGetter;
import io.opentelemetry.context.propagation.TextMapPropagator;
import java.util.HashMap;
import java.util.Map;

/** Makes each attempt an OpenTelemetry span, whose parent is the span in which its job was submitted. */
public final class Tracing implements Interceptor {
    private static final TextMapPropagator W3C = W3CTraceContextPropagator.getInstance();

    private final Tracer tracer = GlobalOpenTelemetry.getTracer("dispatchery");

    @Override
    public JobSpec onSubmit(JobSpec job) {
        Map<String, String> carrier = new HashMap<>();
        W3C.inject(Context.current(), carrier, Map::put);
        return job.withProperties(carrier);
    }

    @Override
    public void intercept(TaskContext context, Attempt attempt) throws Exception {
        Span span = tracer.spanBuilder(context.kind())
                .setParent(W3C.extract(Context.root(), context.properties(), new Properties()))
                .setAttribute("partition", context.partition())
                .startSpan();
        attempt.onEnd(failure -> {
            if (failure != null) {
                span.setStatus(StatusCode.ERROR).recordException(failure);
            }
            span.end();
        });
        try (Scope scope = span.makeCurrent()) {
            attempt.run();
        }
    }

    private static final class Properties implements TextMapGetter<Map<String, String>> {
        @Override
        public Iterable<String> keys(Map<String, String> properties) {
            return properties.keySet();
        }

        @Override
        public String get(Map<String, String> properties, String key) {
            return properties.get(key);
        }
    }

    /** Offers the interceptor {@code tracing}. */
    public static final class Provider implements Interceptor.Provider {
        @Override
        public String name() {
            return "tracing";
        }

        @Override
        public Interceptor create(PluginContext context) {
            return new Tracing();
        }
    }
}
