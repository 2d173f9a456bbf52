package io.dispatchery.beam;

import com.google.auto.service.AutoService;
import java.util.List;
import org.apache.beam.sdk.PipelineRunner;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsRegistrar;
import org.apache.beam.sdk.runners.PipelineRunnerRegistrar;

/** Makes the runner and its options known to Beam. */
@AutoService({PipelineRunnerRegistrar.class, PipelineOptionsRegistrar.class})
public final class DispatcheryRegistrar implements PipelineRunnerRegistrar, PipelineOptionsRegistrar {
    /** For {@link java.util.ServiceLoader}. */
    public DispatcheryRegistrar() {}

    @Override
    public Iterable<Class<? extends PipelineRunner<?>>> getPipelineRunners() {
        return List.of(DispatcheryRunner.class);
    }

    @Override
    public Iterable<Class<? extends PipelineOptions>> getPipelineOptions() {
        return List.of(DispatcheryOptions.class);
    }
}
