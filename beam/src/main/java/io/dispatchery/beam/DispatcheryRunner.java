package io.dispatchery.beam;

import io.dispatchery.api.settings.StandardSettings;
import io.dispatchery.beam.plan.Boundedness;
import io.dispatchery.client.Dispatchery;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.PipelineRunner;
import org.apache.beam.sdk.metrics.MetricsEnvironment;
import org.apache.beam.sdk.options.PipelineOptions;

/** Runs a bounded pipeline on a Dispatchery cluster, which {@link DispatcheryOptions} choose. */
public final class DispatcheryRunner extends PipelineRunner<PipelineResult> {
    private final DispatcheryOptions options;

    private DispatcheryRunner(DispatcheryOptions options) {
        this.options = options;
    }

    /** Beam calls this for {@code --runner=DispatcheryRunner}. */
    public static DispatcheryRunner fromOptions(PipelineOptions options) {
        return new DispatcheryRunner(options.as(DispatcheryOptions.class));
    }

    @Override
    public PipelineResult run(Pipeline pipeline) {
        Boundedness.check(pipeline);
        if (options.getDispatcheryPartitions() < 0) {
            throw new IllegalArgumentException(
                    "--dispatcheryPartitions cannot be " + options.getDispatcheryPartitions());
        }
        if (options.getDispatcheryExecutors() != null && options.getDispatcheryExecutors() < 1) {
            throw new IllegalArgumentException(
                    "--dispatcheryExecutors must be 1 or more, not " + options.getDispatcheryExecutors());
        }
        MetricsEnvironment.setMetricsSupported(true);
        // A TestPipeline hands over a copy of its options, which lacks the cluster.
        Dispatchery given = options.getDispatcheryCluster() != null
                ? options.getDispatcheryCluster()
                : pipeline.getOptions().as(DispatcheryOptions.class).getDispatcheryCluster();
        Map<String, String> settings = settings();
        if (given != null && !settings.isEmpty()) {
            throw new IllegalArgumentException(
                    "the options have a running cluster, so they cannot also set " + settings.keySet());
        }
        Dispatchery cluster = given != null ? given : start(settings);
        PipelineRun run =
                PipelineRun.start(pipeline, options, cluster.driver(), given != null ? () -> {} : cluster::close);
        if (options.isBlockOnRun()) {
            run.waitOrCancel();
        }
        return run;
    }

    private Map<String, String> settings() {
        Map<String, String> settings =
                new LinkedHashMap<>(Objects.requireNonNullElse(options.getDispatcherySettings(), Map.of()));
        if (options.getDispatcheryBackend() != null) {
            settings.put(StandardSettings.BACKEND.key(), options.getDispatcheryBackend());
        }
        if (options.getDispatcheryExecutors() != null) {
            settings.put(
                    StandardSettings.EXECUTORS.key(),
                    options.getDispatcheryExecutors().toString());
        }
        return settings;
    }

    private static Dispatchery start(Map<String, String> settings) {
        Dispatchery.Builder builder = Dispatchery.builder();
        settings.forEach(builder::set);
        return builder.start();
    }
}
