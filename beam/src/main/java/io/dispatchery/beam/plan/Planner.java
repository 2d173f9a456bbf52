package io.dispatchery.beam.plan;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.job.Stage;
import io.dispatchery.api.serializer.Serializer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.beam.runners.core.construction.SerializablePipelineOptions;
import org.apache.beam.runners.core.metrics.MetricsContainerStepMap;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.runners.PTransformOverride;
import org.apache.beam.sdk.util.construction.PTransformMatchers;
import org.apache.beam.sdk.util.construction.SplittableParDo;

/** Turns a pipeline into the jobs that run it. */
public final class Planner {
    private Planner() {}

    /**
     * One job of a pipeline. There is another after it if a step must get the same input in each of its attempts.
     *
     * @param kept the stages whose outputs later jobs read
     */
    public record Phase(Stage last, List<Stage> kept) {}

    /** Splits the pipeline's sources, which may report metrics. As with other runners, some transforms are replaced in it. */
    public static List<Phase> plan(
            Pipeline pipeline,
            PipelineOptions options,
            Partitioning partitioning,
            Serializer serializer,
            MetricsContainerStepMap metrics,
            String metricsEndpoint) {
        SplittableParDo.convertReadBasedSplittableDoFnsToPrimitiveReads(pipeline);
        pipeline.replaceAll(List.of(PTransformOverride.of(
                PTransformMatchers.splittableParDoMulti(), new SplittableParDo.OverrideFactory<>())));
        String json = new SerializablePipelineOptions(options).toString();
        Fusion fusion = new Fusion(serializer);
        pipeline.traverseTopologically(new Translator(fusion, partitioning, options, metrics));

        Map<FusedStage, Stage> built = new LinkedHashMap<>();
        Map<FusedStage, Integer> phases = new HashMap<>();
        for (FusedStage stage : writersFirst(fusion.stages())) {
            built.put(stage, stage.build(built, json, metricsEndpoint, serializer));
            int phase = 0;
            for (FusedStage.Input input : stage.inputs()) {
                phase = Math.max(phase, requireNonNull(phases.get(input.writer())) + (input.stable() ? 1 : 0));
            }
            phases.put(stage, phase);
        }
        return jobs(built, phases);
    }

    private static List<Phase> jobs(Map<FusedStage, Stage> built, Map<FusedStage, Integer> phases) {
        Set<FusedStage> readInItsPhase = new HashSet<>();
        Set<FusedStage> readLater = new HashSet<>();
        Map<Integer, List<FusedStage>> byPhase = new TreeMap<>();
        for (FusedStage stage : built.keySet()) {
            Integer phase = requireNonNull(phases.get(stage));
            byPhase.computeIfAbsent(phase, absent -> new ArrayList<>()).add(stage);
            for (FusedStage.Input input : stage.inputs()) {
                (phase.equals(phases.get(input.writer())) ? readInItsPhase : readLater).add(input.writer());
            }
        }
        List<Phase> jobs = new ArrayList<>();
        for (List<FusedStage> stages : byPhase.values()) {
            List<Stage> ends = stages.stream()
                    .filter(stage -> !readInItsPhase.contains(stage))
                    .map(built::get)
                    .toList();
            jobs.add(new Phase(
                    ends.size() == 1 ? ends.get(0) : Stage.allOf(ends),
                    stages.stream().filter(readLater::contains).map(built::get).toList()));
        }
        return jobs;
    }

    /** A stage may read a side input from one that was started after it. */
    private static Set<FusedStage> writersFirst(List<FusedStage> stages) {
        Set<FusedStage> ordered = new LinkedHashSet<>();
        Deque<FusedStage> path = new ArrayDeque<>(stages);
        while (!path.isEmpty()) {
            FusedStage stage = path.element();
            List<FusedStage> missing = stage.inputs().stream()
                    .map(FusedStage.Input::writer)
                    .filter(writer -> !ordered.contains(writer))
                    .toList();
            if (missing.isEmpty()) {
                ordered.add(path.pop());
            }
            missing.forEach(path::push);
        }
        return ordered;
    }
}
