package io.dispatchery.beam.task;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.task.TaskContext;
import io.dispatchery.task.shuffle.spill.Entries;
import io.dispatchery.task.shuffle.spill.SegmentBuffer;
import io.dispatchery.task.shuffle.spill.Workspace;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.beam.runners.core.metrics.MetricsContainerImpl;
import org.apache.beam.sdk.metrics.MetricsContainer;
import org.apache.beam.sdk.metrics.MetricsEnvironment;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.util.UserCodeException;
import org.jspecify.annotations.Nullable;

/** What the steps of one attempt share: its inputs, its output, its metrics and its first failure. */
public final class Attempt {
    private static final byte[] NO_BYTES = {};

    private final Program program;
    private final TaskContext context;
    private final PipelineOptions options;
    private final SharedResources shared;
    private final Workspace workspace;
    private final SegmentBuffer output;
    private final Map<String, MetricsContainerImpl> metrics = new HashMap<>();
    private final List<Work> afterOutput = new ArrayList<>();
    private byte[] result = NO_BYTES;
    private @Nullable Throwable failure;

    /** Code that may throw. */
    public interface Work {
        void run() throws Exception;
    }

    Attempt(Program program, TaskContext context, PipelineOptions options, SharedResources shared) {
        this.program = program;
        this.context = context;
        this.options = options;
        this.shared = shared;
        workspace = new Workspace(context, context.serializer());
        output = new SegmentBuffer(
                workspace,
                program.firstSegments().keySet().stream()
                        .mapToInt(Exchange::segments)
                        .sum());
    }

    public TaskContext context() {
        return context;
    }

    public PipelineOptions options() {
        return options;
    }

    public SharedResources shared() {
        return shared;
    }

    public Workspace workspace() {
        return workspace;
    }

    public SegmentBuffer output() {
        return output;
    }

    /** The segment of {@link #output} that is the first of this exchange. */
    public int firstSegment(Exchange exchange) {
        return requireNonNull(program.firstSegments().get(exchange));
    }

    /** The records that all writers of the exchange have put in one of its segments for this partition. */
    public Entries read(Exchange exchange, int segment) {
        return new ExchangeReader(context, program.feeds().getOrDefault(exchange, List.of()), segment);
    }

    public void setResult(byte[] bytes) {
        result = bytes;
    }

    /** Has something done once the attempt's output is written. */
    public void afterOutput(Work work) {
        afterOutput.add(work);
    }

    <T> T decode(Program.Node node, Class<T> type) {
        return type.cast(requireNonNull(context.serializer().deserialize(node.code())));
    }

    MetricsContainer metricsOf(String transform) {
        return metrics.computeIfAbsent(transform, MetricsContainerImpl::new);
    }

    /** Runs code of this transform, and keeps what it throws. */
    void runAs(String transform, Work work) {
        try (var scope = MetricsEnvironment.scopedMetricsContainer(metricsOf(transform))) {
            work.run();
        } catch (Throwable e) {
            fail(transform, e);
        }
    }

    /** Keeps the first failure. It passes through the fused steps before the one that threw, and they might swallow it. */
    void fail(String transform, Throwable problem) {
        if (failure == null) {
            failure = problem instanceof UserCodeException && problem.getCause() != null ? problem.getCause() : problem;
            context.failedAt("in the transform " + transform);
        }
    }

    void checkFailure() {
        if (failure != null) {
            throw UserCodeException.wrap(failure);
        }
    }

    void finish() throws Exception {
        checkFailure();
        output.finish(NO_BYTES);
        for (Work work : afterOutput) {
            runAs(program.root().name(), work);
        }
    }

    /** Reports the metrics, and then returns the result or throws the failure. */
    byte[] end() throws Exception {
        runAs(program.root().name(), () -> MetricsReport.send(metrics, context, program.metricsEndpoint()));
        if (failure instanceof Error error) {
            throw error;
        } else if (failure != null) {
            throw failure instanceof Exception exception ? exception : UserCodeException.wrap(failure);
        }
        return result;
    }
}
