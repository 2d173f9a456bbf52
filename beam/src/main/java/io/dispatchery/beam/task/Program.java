package io.dispatchery.beam.task;

import io.dispatchery.api.task.Task;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * The payload of a stage.
 *
 * @param options the pipeline's options, as JSON
 * @param metricsEndpoint where attempts report their metrics
 * @param root what makes the elements; it has one output and no input
 * @param steps what is done with them, each step after those that it reads
 * @param firstSegments where each exchange that the stage writes begins in its output
 * @param feeds where each exchange that the stage reads comes from
 */
public record Program(
        String options,
        String metricsEndpoint,
        Node root,
        List<Node> steps,
        Map<Exchange, Integer> firstSegments,
        Map<Exchange, List<Feed>> feeds)
        implements Function<Task.Context, Task>, Serializable {

    @Override
    public Task apply(Task.Context context) {
        return new BeamTask(this, context);
    }

    /**
     * A step or a root, with the numbers of the collections that it reads and writes.
     *
     * @param name the full name of its transform
     * @param code it is encoded by itself, so that two steps never share a {@code DoFn}
     */
    @SuppressWarnings("ArrayRecordComponent") // Nodes are never compared.
    public record Node(String name, byte[] code, List<Integer> inputs, List<Integer> outputs) implements Serializable {}

    /**
     * One stage that writes an exchange.
     *
     * @param input its index among the inputs of the stage that reads it
     * @param firstSegment where the exchange begins in its output
     * @param from the first partition that reads it
     * @param to the first partition after those
     * @param isValue whether the records are its result, and in no segment
     */
    public record Feed(int input, int firstSegment, int from, int to, boolean isValue) implements Serializable {}
}
