package io.dispatchery.client.graph;

import io.dispatchery.api.job.JobFailedException;
import io.dispatchery.task.result.Values;
import java.util.function.Supplier;

/** Work whose value comes from outside the graph, such as the answer of an action. Thread-safe. */
public final class Promise implements Work {
    private final RefGraph graph;
    private final RetainedValues values;
    private final RefNode node;
    private final ClassLoader loader;
    private final Runnable cancel;
    private final Supplier<String> explain;

    Promise(
            RefGraph graph,
            RetainedValues values,
            RefNode node,
            ClassLoader loader,
            Runnable cancel,
            Supplier<String> explain) {
        this.graph = graph;
        this.values = values;
        this.node = node;
        this.loader = loader;
        this.cancel = cancel;
        this.explain = explain;
    }

    /** Takes a result that {@linkplain Values#holdsValue holds} the value, once the node is added. It may write a file. */
    public void fulfil(byte[] result) {
        if (Values.length(result) <= Values.SMALL_BYTES) {
            graph.execute(() -> graph.succeed(node, new Value.Constant(result)));
        } else {
            values.store(result, loader, value -> graph.succeed(node, value));
        }
    }

    /** Each call of the supplier gives a new exception. */
    public void fail(Supplier<JobFailedException> exception) {
        graph.execute(() -> graph.fail(node, new Outcome.Failed(exception)));
    }

    @Override
    public void start(RefNode started) {}

    @Override
    public void cancel() {
        graph.callbacks().execute(cancel);
    }

    @Override
    public String explain() {
        return explain.get();
    }
}
