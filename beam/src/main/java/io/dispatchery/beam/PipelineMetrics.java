package io.dispatchery.beam;

import io.dispatchery.api.job.JobResult;
import io.dispatchery.api.job.Stage;
import io.dispatchery.api.rpc.MessageCodec;
import io.dispatchery.api.rpc.RpcCall;
import io.dispatchery.api.rpc.RpcEndpoint;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.beam.task.MetricsReport;
import java.util.HashMap;
import java.util.Map;
import org.apache.beam.runners.core.metrics.MetricsContainerStepMap;
import org.apache.beam.sdk.metrics.MetricResults;

/** The metrics of one run of a pipeline, and the endpoint that attempts report them to. Thread-safe. */
final class PipelineMetrics implements RpcEndpoint<byte[]> {
    private final Serializer serializer;
    private final MetricsContainerStepMap ofDriver = new MetricsContainerStepMap();
    private final MetricsContainerStepMap attempted = new MetricsContainerStepMap();
    /** A later job may report a stage again, in place of what an earlier one did. */
    private final Map<Stage, MetricsContainerStepMap> committed = new HashMap<>();

    PipelineMetrics(Serializer serializer) {
        this.serializer = serializer;
    }

    /** These containers take the metrics that are reported while the pipeline is planned. */
    MetricsContainerStepMap ofDriver() {
        return ofDriver;
    }

    @Override
    public MessageCodec<byte[]> codec() {
        return MessageCodec.bytes();
    }

    @Override
    public synchronized void receiveAndReply(byte[] report, RpcCall<byte[]> call) {
        MetricsReport.addTo(attempted, report, serializer);
        call.reply(new byte[0]);
    }

    synchronized void commit(JobResult result) {
        for (JobResult.StageUpdates stage : result.updates()) {
            MetricsContainerStepMap total = new MetricsContainerStepMap();
            for (JobResult.Update update : stage.updates()) {
                if (update.accumulatorId() == MetricsReport.ACCUMULATOR) {
                    MetricsReport.addTo(total, update.value(), serializer);
                }
            }
            committed.put(stage.stage(), total);
        }
    }

    synchronized MetricResults results() {
        MetricsContainerStepMap allAttempted = new MetricsContainerStepMap();
        allAttempted.updateAll(attempted);
        allAttempted.updateAll(ofDriver);
        // What has not been committed yet is zero. If it were absent, Beam would call it unsupported.
        MetricsContainerStepMap allCommitted = new MetricsContainerStepMap();
        allCommitted.updateAll(attempted);
        allCommitted.reset();
        allCommitted.updateAll(ofDriver);

        committed.values().forEach(allCommitted::updateAll);
        return MetricsContainerStepMap.asMetricResults(allAttempted, allCommitted);
    }
}
