package io.dispatchery.beam.plan;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.job.Stage;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.beam.task.BeamTaskProvider;
import io.dispatchery.beam.task.Exchange;
import io.dispatchery.beam.task.Program;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A root and the steps that its elements pass with no shuffle between them, while the plan is made. */
final class FusedStage {
    private static final int MOST_LABELS = 8;

    private final Program.Node root;
    private final int partitions;
    private final long bytes;
    private final List<Program.Node> steps = new ArrayList<>();
    private final Set<String> labels = new LinkedHashSet<>();
    private final Map<Exchange, Integer> firstSegments = new HashMap<>();
    private final Set<Input> inputs = new LinkedHashSet<>();
    private @Nullable List<byte[]> arguments;
    private int segments;
    private boolean isValue;

    /**
     * An exchange that a stage reads from one of its writers.
     *
     * @param offset where the writer's partitions begin among the reader's, or {@link #ALL} if each reads them all
     * @param stable whether the reader must not start before the writer's output is settled for good
     */
    record Input(Exchange exchange, FusedStage writer, int offset, boolean stable) {
        static final int ALL = -1;
    }

    FusedStage(Program.Node root, String label, int partitions, long bytes) {
        this.root = root;
        this.partitions = partitions;
        this.bytes = bytes;
        labels.add(label);
    }

    int partitions() {
        return partitions;
    }

    long bytes() {
        return bytes;
    }

    Set<Input> inputs() {
        return Collections.unmodifiableSet(inputs);
    }

    void setArguments(List<byte[]> perPartition) {
        arguments = perPartition;
    }

    /** The driver keeps the result of its one partition. */
    void makeValue() {
        isValue = true;
    }

    void add(Program.Node step, String label) {
        steps.add(step);
        labels.add(label);
    }

    void write(Exchange exchange) {
        firstSegments.put(exchange, segments);
        segments = Math.addExact(segments, exchange.segments());
    }

    void read(Input input) {
        inputs.add(input);
    }

    /** The stage for the scheduler, once those that it reads have been built. */
    Stage build(Map<FusedStage, Stage> built, String options, String metricsEndpoint, Serializer serializer) {
        List<Stage.Input> edges = new ArrayList<>();
        Map<Exchange, List<Program.Feed>> feeds = new HashMap<>();
        for (Input input : inputs) {
            FusedStage writer = input.writer;
            Stage stage = requireNonNull(built.get(writer));
            boolean all = input.offset == Input.ALL;
            feeds.computeIfAbsent(input.exchange, absent -> new ArrayList<>())
                    .add(new Program.Feed(
                            edges.size(),
                            writer.firstSegments.getOrDefault(input.exchange, 0),
                            all ? 0 : input.offset,
                            all ? partitions : input.offset + writer.partitions,
                            writer.isValue));
            edges.add(all ? Stage.Input.allToAll(stage) : Stage.Input.oneToOne(stage, input.offset));
        }
        byte[] payload = serializer.serialize(new Program(options, metricsEndpoint, root, steps, firstSegments, feeds));
        Stage stage = isValue
                ? Stage.ofValue(BeamTaskProvider.KIND, payload)
                : Stage.of(BeamTaskProvider.KIND, payload, partitions);
        return (arguments == null ? stage : stage.withArguments(arguments))
                .withInputs(edges)
                .named(name());
    }

    private String name() {
        List<String> shown = new ArrayList<>(labels);
        if (shown.size() > MOST_LABELS) {
            shown.subList(MOST_LABELS - 2, shown.size() - 1).clear();
            shown.add(MOST_LABELS - 2, "...");
        }
        return String.join(" > ", shown);
    }
}
