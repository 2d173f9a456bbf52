package io.dispatchery.beam;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.client.Dispatchery;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.io.TextIO;
import org.apache.beam.sdk.metrics.MetricResult;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.transforms.ToString;
import org.apache.beam.sdk.values.PCollection;

/** Makes the pipelines of tests, and reads what they give. */
final class Pipelines {
    private Pipelines() {}

    static Pipeline create(String... arguments) {
        PipelineOptions options = PipelineOptionsFactory.fromArgs(arguments).create();
        options.setRunner(DispatcheryRunner.class);
        return Pipeline.create(options);
    }

    static Pipeline on(Dispatchery cluster, String... arguments) {
        Pipeline pipeline = create(arguments);
        pipeline.getOptions().as(DispatcheryOptions.class).setDispatcheryCluster(cluster);
        return pipeline;
    }

    /** Runs the pipeline, and returns the collection's elements as text, through files in this directory. */
    static List<String> run(PCollection<?> collection, Path directory) throws IOException {
        collection
                .apply(ToString.elements())
                .apply(TextIO.write().to(directory.resolve("part").toString()));
        collection.getPipeline().run();
        return lines(directory);
    }

    static List<String> lines(Path directory) throws IOException {
        List<String> lines = new ArrayList<>();
        for (Path file : files(directory)) {
            lines.addAll(Files.readAllLines(file));
        }
        return lines;
    }

    static List<Path> files(Path directory) throws IOException {
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.filter(Files::isRegularFile).toList();
        }
    }

    static MetricResult<Long> counter(PipelineResult result, String name) {
        List<MetricResult<Long>> found = new ArrayList<>();
        result.metrics().allMetrics().getCounters().forEach(found::add);
        found.removeIf(counter -> !counter.getName().getName().equals(name));
        assertThat(found).hasSize(1);
        return found.get(0);
    }

    /** True for the first caller in any process. */
    static boolean isFirst(String marker) throws IOException {
        return new File(marker).createNewFile();
    }
}
