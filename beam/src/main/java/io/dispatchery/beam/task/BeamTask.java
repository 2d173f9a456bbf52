package io.dispatchery.beam.task;

import io.dispatchery.api.metrics.Metric;
import io.dispatchery.api.task.Task;
import io.dispatchery.api.task.TaskContext;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.beam.runners.core.construction.SerializablePipelineOptions;
import org.apache.beam.sdk.metrics.MetricsEnvironment;
import org.apache.beam.sdk.options.PipelineOptions;

/** Runs one stage's program on an executor. */
final class BeamTask implements Task {
    private static final int COUNT_EVERY = 1 << 12;

    private final Program program;
    private final PipelineOptions options;
    private final SharedResources shared;

    BeamTask(Program program, Task.Context context) {
        this.program = program;
        this.options = new SerializablePipelineOptions(program.options()).get();
        this.shared = new SharedResources(context);
        MetricsEnvironment.setMetricsSupported(true);
    }

    @Override
    public byte[] run(TaskContext context) throws Exception {
        Attempt attempt = new Attempt(program, context, options, shared);
        Map<Integer, List<Receiver>> readers = new HashMap<>();
        Deque<StepRunner> steps = new ArrayDeque<>();
        for (int i = program.steps().size() - 1; i >= 0; i--) {
            Program.Node node = program.steps().get(i);
            StepRunner step = new StepRunner(attempt, node, outputsOf(node, readers));
            steps.addFirst(step);
            node.inputs()
                    .forEach(input -> readers.computeIfAbsent(input, absent -> new ArrayList<>())
                            .add(0, step));
        }
        Program.Node root = program.root();
        try {
            attempt.runAs(
                    root.name(), () -> read(attempt, outputsOf(root, readers).get(0)));
            steps.forEach(StepRunner::finish);
            attempt.finish();
        } catch (Throwable e) {
            attempt.fail(root.name(), e);
        }
        steps.forEach(StepRunner::close);
        return attempt.end();
    }

    private void read(Attempt attempt, Receiver output) throws Exception {
        TaskContext context = attempt.context();
        long[] count = {0};
        Root root = attempt.decode(program.root(), Root.class);
        root.read(attempt, element -> {
            context.checkKilled();
            output.accept(element);
            attempt.checkFailure();
            if (++count[0] % COUNT_EVERY == 0) {
                context.metrics().add(Metric.RECORDS_IN, COUNT_EVERY);
            }
        });
        context.metrics().add(Metric.RECORDS_IN, count[0] % COUNT_EVERY);
    }

    private static List<Receiver> outputsOf(Program.Node node, Map<Integer, List<Receiver>> readers) {
        return node.outputs().stream()
                .map(output -> toAll(readers.getOrDefault(output, List.of())))
                .toList();
    }

    private static Receiver toAll(List<Receiver> readers) {
        if (readers.size() == 1) {
            return readers.get(0);
        }
        Receiver[] all = readers.toArray(new Receiver[0]);
        return element -> {
            for (Receiver reader : all) {
                reader.accept(element);
            }
        };
    }

    @Override
    public void release() {
        shared.close();
    }
}
