package io.dispatchery.beam;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.dispatchery.client.Dispatchery;
import java.util.Map;
import org.apache.beam.sdk.options.Default;
import org.apache.beam.sdk.options.Description;
import org.apache.beam.sdk.options.Hidden;
import org.apache.beam.sdk.options.PipelineOptions;
import org.jspecify.annotations.Nullable;

/** Where and how {@link DispatcheryRunner} runs a pipeline. */
public interface DispatcheryOptions extends PipelineOptions {
    @Description("Where executors come from: local (the default), process, standalone, slurm, kubernetes or yarn.")
    @Nullable
    String getDispatcheryBackend();

    void setDispatcheryBackend(@Nullable String backend);

    @Description("How many executors to start.")
    @Nullable
    Integer getDispatcheryExecutors();

    void setDispatcheryExecutors(@Nullable Integer count);

    @Description("Any of Dispatchery's settings, as a JSON object of strings, such as {\"executor.memory\":\"4g\"}.")
    @Nullable
    Map<String, String> getDispatcherySettings();

    void setDispatcherySettings(@Nullable Map<String, String> settings);

    @Description(
            "How many partitions each source and each shuffle has. With 0, that follows the cluster and the sources' sizes.")
    @Default.Integer(0)
    int getDispatcheryPartitions();

    void setDispatcheryPartitions(int count);

    @Description("Whether Pipeline.run() returns only when the pipeline has ended.")
    @Default.Boolean(true)
    boolean isBlockOnRun();

    void setBlockOnRun(boolean block);

    /** A running cluster to use, which is left open. Without one, each pipeline starts its own and closes it. */
    @JsonIgnore
    @Hidden
    @Nullable
    Dispatchery getDispatcheryCluster();

    void setDispatcheryCluster(@Nullable Dispatchery cluster);
}
