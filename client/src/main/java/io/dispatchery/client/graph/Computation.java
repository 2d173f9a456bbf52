package io.dispatchery.client.graph;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.job.JobHandle;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Lease;
import io.dispatchery.api.job.Stage;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.task.result.ValueTask;
import io.dispatchery.task.result.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A function of other nodes, which runs as a job of one value stage. */
final class Computation implements Work, GraphJobs.Observer {
    private final RefGraph graph;
    private final GraphJobs jobs;
    private final RetainedValues values;
    private final long bytes;

    /** The driver makes a loader's serializer anew unless someone holds it, and the loop must not wait for that. */
    @SuppressWarnings("UnusedVariable")
    private final Serializer serializer;

    /** How many of its arguments the function gets. The rest are refs that it has captured. */
    private final int passed;

    private JobSpec spec;
    private List<RefNode> arguments;
    private int depth;
    private @Nullable RefNode node;
    private volatile @Nullable JobHandle job;

    /** It keeps the function's broadcasts until the start, and the stage's output from then on. */
    private @Nullable Lease lease;

    Computation(
            RefGraph graph,
            GraphJobs jobs,
            RetainedValues values,
            JobSpec spec,
            Serializer serializer,
            List<RefNode> arguments) {
        this.graph = graph;
        this.jobs = jobs;
        this.values = values;
        this.spec = spec;
        this.serializer = serializer;
        this.passed = arguments.size();
        List<RefNode> captured = graph.captured().awaitedBy(spec.last());
        this.arguments = captured.isEmpty()
                ? arguments
                : Stream.concat(arguments.stream(), captured.stream()).toList();
        this.bytes = spec.last().payload().length;
        this.lease = spec.last().dependsOnBroadcasts() ? jobs.retain(spec.last(), spec) : null;
    }

    @Override
    public List<RefNode> arguments() {
        return arguments;
    }

    @Override
    public long bytes() {
        return bytes;
    }

    @Override
    public void start(RefNode started) {
        node = started;
        List<ValueTask.Argument> given = new ArrayList<>(passed);
        for (int i = 0; i < passed; i++) {
            Value argument = arguments.get(i).value();
            given.add(argument.asArgument());
            depth = Math.max(depth, argument.depth());
        }
        arguments = List.of();
        Stage stage = ValueTask.withArguments(spec.last(), given);
        spec = spec.withLast(stage);
        if (depth > 0 && values.shouldSeal(depth)) {
            spec = spec.sealing();
        }
        Lease earlier = lease;
        lease = jobs.retain(stage, spec);
        if (earlier != null) {
            earlier.close();
        }
        job = jobs.submit(spec, this);
    }

    @Override
    public void succeeded(byte[] result) {
        RefNode done = requireNonNull(node);
        Lease output = lease;
        lease = null;
        if (output == null) {
            return;
        }
        if (Values.holdsValue(result) && (depth == 0 || spec.isSealing())) {
            output.close();
            graph.succeed(done, new Value.Constant(result));
        } else {
            Value.Retained value = values.retained(spec, output, Values.length(result), depth + 1);
            values.cutLineageIfDeep(value, kept -> graph.succeed(done, kept));
        }
    }

    @Override
    public void failed(Outcome.Failed failure) {
        graph.fail(requireNonNull(node), failure);
    }

    @Override
    public void cancel() {
        JobHandle running = job;
        if (running != null) {
            running.cancel(requireNonNull(node).mayKill());
        }
        if (lease != null) {
            lease.close();
            lease = null;
        }
    }

    @Override
    public String explain() {
        return requireNonNull(job).explain();
    }
}
