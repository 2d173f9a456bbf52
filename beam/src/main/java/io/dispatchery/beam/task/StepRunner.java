package io.dispatchery.beam.task;

import java.util.List;
import org.apache.beam.sdk.metrics.MetricsContainer;
import org.apache.beam.sdk.metrics.MetricsEnvironment;
import org.apache.beam.sdk.util.UserCodeException;
import org.apache.beam.sdk.values.WindowedValue;
import org.jspecify.annotations.Nullable;

/** Takes a step through its life in one attempt, and charges metrics and failures to its transform. */
final class StepRunner implements Receiver {
    private final Attempt attempt;
    private final Program.Node node;
    private final List<Receiver> outputs;
    private final MetricsEnvironment.MetricsEnvironmentState thread =
            MetricsEnvironment.getMetricsEnvironmentStateForCurrentThread();
    private final MetricsContainer metrics;
    private @Nullable Operator operator;

    StepRunner(Attempt attempt, Program.Node node, List<Receiver> outputs) {
        this.attempt = attempt;
        this.node = node;
        this.outputs = outputs;
        this.metrics = attempt.metricsOf(node.name());
    }

    @Override
    public void accept(WindowedValue<Object> element) {
        MetricsContainer outer = thread.activate(metrics);
        try {
            (operator != null ? operator : open()).process(element);
        } catch (Throwable e) {
            attempt.fail(node.name(), e);
            throw UserCodeException.wrap(e);
        } finally {
            thread.activate(outer);
        }
    }

    private Operator open() throws Exception {
        Operator opened = attempt.decode(node, Step.class).open(attempt, outputs);
        operator = opened;
        opened.start();
        return opened;
    }

    void finish() {
        attempt.checkFailure();
        if (operator != null) {
            attempt.runAs(node.name(), operator::finish);
        }
    }

    void close() {
        if (operator != null) {
            attempt.runAs(node.name(), operator::close);
        }
    }
}
