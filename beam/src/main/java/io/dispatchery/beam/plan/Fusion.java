package io.dispatchery.beam.plan;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.beam.shuffle.ElementCoder;
import io.dispatchery.beam.shuffle.Transfer;
import io.dispatchery.beam.task.Exchange;
import io.dispatchery.beam.task.Program;
import io.dispatchery.beam.task.Root;
import io.dispatchery.beam.task.Step;
import io.dispatchery.beam.view.SideInput;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Makes stages of steps. A step joins every stage in which its input comes by, so a {@code Flatten} costs nothing. A new stage
 * begins at a source, after a shuffle, and where a step could not run in the stage before it.
 */
final class Fusion {
    /** Each step of a chain takes several frames of the stack. */
    private static final int MOST_DEPTH = 100;

    private final Serializer serializer;
    private final List<FusedStage> stages = new ArrayList<>();
    private final Map<Exchange, Flow> written = new HashMap<>();
    private int nextId;

    Fusion(Serializer serializer) {
        this.serializer = serializer;
    }

    List<FusedStage> stages() {
        return stages;
    }

    Exchange newExchange(int segments) {
        return new Exchange(nextId++, segments);
    }

    /** A stage with a partition for each argument. */
    Flow source(Transform transform, Root root, List<?> arguments, long bytes) {
        if (arguments.isEmpty()) {
            return new Flow(nextId++, Set.of(), 0);
        }
        Flow flow = start(transform, root, arguments.size(), bytes);
        stageOf(flow).setArguments(arguments.stream().map(serializer::serialize).toList());
        return flow;
    }

    /** Adds a step, and returns its outputs. It must not {@linkplain #mustWait have to wait} for its side inputs. */
    List<Flow> step(Transform transform, Step step, List<Flow> inputs, List<SideInput> sideInputs, int outputCount) {
        Set<FusedStage> hosts = new LinkedHashSet<>();
        inputs.forEach(input -> hosts.addAll(input.stages()));
        int depth = 1 + inputs.stream().mapToInt(Flow::depth).max().orElse(0);
        List<Flow> outputs = Stream.generate(() -> new Flow(nextId++, hosts, depth))
                .limit(outputCount)
                .toList();
        Program.Node node = new Program.Node(transform.name(), serializer.serialize(step), ids(inputs), ids(outputs));
        for (FusedStage host : hosts) {
            host.add(node, transform.label());
            sideInputs.forEach(sideInput -> readAll(host, sideInput.exchange()));
        }
        return outputs;
    }

    /** Adds a step that writes an exchange. */
    void write(Transform transform, Flow input, Exchange exchange, Step writer) {
        step(transform, writer, List.of(input), List.of(), 0);
        input.stages().forEach(stage -> stage.write(exchange));
        written.put(exchange, input);
    }

    /** Writes an exchange, and starts a stage with a partition for each of its segments. */
    Flow shuffle(Transform transform, Flow input, Exchange exchange, Step writer, Root reader) {
        write(transform, input, exchange, writer);
        Flow output = start(transform, reader, exchange.segments(), input.bytes());
        readAll(stageOf(output), exchange);
        return output;
    }

    /** Whether a step with these side inputs needs a stage after those of its input, since they are made from those. */
    boolean mustWait(Flow input, List<SideInput> sideInputs) {
        Deque<FusedStage> todo = new ArrayDeque<>();
        sideInputs.forEach(sideInput -> todo.addAll(writersOf(sideInput.exchange())));
        Set<FusedStage> before = new HashSet<>();
        for (FusedStage stage = todo.poll(); stage != null; stage = todo.poll()) {
            if (before.add(stage)) {
                stage.inputs().forEach(edge -> todo.add(edge.writer()));
            }
        }
        return !Collections.disjoint(before, input.stages());
    }

    boolean isTooDeep(Flow input) {
        return input.depth() >= MOST_DEPTH;
    }

    /** The same elements in the same partitions, in a new stage. */
    Flow materialize(Transform transform, Flow input, ElementCoder coder, boolean stable) {
        if (input.stages().isEmpty()) {
            return new Flow(nextId++, Set.of(), 0);
        }
        Transfer transfer = new Transfer(newExchange(1), coder, null);
        write(transform, input, transfer.exchange(), transfer.writer());
        Flow output = start(transform, transfer.reader(), input.partitions(), input.bytes());
        int offset = 0;
        for (FusedStage writer : input.stages()) {
            stageOf(output).read(new FusedStage.Input(transfer.exchange(), writer, offset, stable));
            offset += writer.partitions();
        }
        return output;
    }

    /** The same few elements in one partition, from a copy that the driver keeps. So every attempt gets them in one order. */
    Flow checkpoint(Transform transform, Flow input, ElementCoder coder) {
        Transfer transfer = new Transfer(newExchange(1), coder, null);
        FusedStage value =
                stageOf(shuffle(transform, input, transfer.exchange(), transfer.writer(), transfer.collector()));
        value.makeValue();
        Flow output = start(transform, transfer.reader(), 1, 0);
        stageOf(output).read(new FusedStage.Input(transfer.exchange(), value, 0, true));
        return output;
    }

    private Flow start(Transform transform, Root root, int partitions, long bytes) {
        int id = nextId++;
        Program.Node node = new Program.Node(transform.name(), serializer.serialize(root), List.of(), List.of(id));
        FusedStage stage = new FusedStage(node, transform.label(), partitions, bytes);
        stages.add(stage);
        return new Flow(id, Set.of(stage), 0);
    }

    private void readAll(FusedStage reader, Exchange exchange) {
        writersOf(exchange)
                .forEach(writer -> reader.read(new FusedStage.Input(exchange, writer, FusedStage.Input.ALL, false)));
    }

    private Set<FusedStage> writersOf(Exchange exchange) {
        return requireNonNull(written.get(exchange)).stages();
    }

    private static FusedStage stageOf(Flow started) {
        return started.stages().iterator().next();
    }

    private static List<Integer> ids(List<Flow> flows) {
        return flows.stream().map(Flow::id).toList();
    }
}
