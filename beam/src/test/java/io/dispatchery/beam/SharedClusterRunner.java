package io.dispatchery.beam;

import io.dispatchery.client.Dispatchery;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.PipelineRunner;
import org.apache.beam.sdk.options.PipelineOptions;

/** Runs every pipeline of a JVM on one cluster of processes, since Beam's suites would otherwise start one for each test. */
public final class SharedClusterRunner extends PipelineRunner<PipelineResult> {
    private static final Dispatchery CLUSTER =
            Dispatchery.builder().backend("process").executors(2).cores(1).start();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(CLUSTER::close));
    }

    private final DispatcheryOptions options;

    private SharedClusterRunner(DispatcheryOptions options) {
        this.options = options;
    }

    public static SharedClusterRunner fromOptions(PipelineOptions options) {
        return new SharedClusterRunner(options.as(DispatcheryOptions.class));
    }

    @Override
    public PipelineResult run(Pipeline pipeline) {
        options.setDispatcheryCluster(CLUSTER);
        return DispatcheryRunner.fromOptions(options).run(pipeline);
    }
}
