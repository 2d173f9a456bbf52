package io.dispatchery.beam.task;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.rpc.MessageCodec;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.api.task.TaskContext;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import org.apache.beam.runners.core.metrics.MetricsContainerImpl;
import org.apache.beam.runners.core.metrics.MetricsContainerStepMap;

/**
 * How an attempt's metrics reach the driver: in a message however the attempt ends, which makes them attempted, and as an
 * accumulator's update if it wins, which makes them committed.
 */
public final class MetricsReport {
    /** No accumulator of a cluster has a negative id this low. */
    public static final long ACCUMULATOR = Long.MIN_VALUE + 0xBEA;

    private static final java.time.Duration PATIENCE = java.time.Duration.ofMinutes(2);

    private MetricsReport() {}

    static void send(Map<String, MetricsContainerImpl> byTransform, TaskContext context, String endpoint)
            throws InterruptedException, ExecutionException {
        Map<String, MetricsContainerImpl> used = new HashMap<>(byTransform);
        used.values().removeIf(container -> container.getCumulative().isEmpty());
        if (!used.isEmpty()) {
            byte[] report = context.serializer().serialize(used);
            context.accumulator(ACCUMULATOR, () -> report, Function.identity());
            // The answer is awaited, so that nothing is ever committed that has not been attempted.
            context.driver()
                    .endpoint(endpoint, MessageCodec.bytes())
                    .ask(report, PATIENCE)
                    .get();
        }
    }

    @SuppressWarnings("unchecked") // It was written above.
    public static void addTo(MetricsContainerStepMap total, byte[] report, Serializer serializer) {
        ((Map<String, MetricsContainerImpl>) requireNonNull(serializer.deserialize(report))).forEach(total::update);
    }
}
