package io.dispatchery.core.scheduler.attempt;

import io.dispatchery.api.job.Stage;
import io.dispatchery.core.block.Locations;
import io.dispatchery.core.protocol.Message.DefineGang;
import io.dispatchery.core.protocol.Message.DefineLocations;
import io.dispatchery.core.protocol.Message.DefineStage;
import io.dispatchery.core.protocol.Message.LaunchTask;
import io.dispatchery.core.protocol.Message.ReleaseStage;
import io.dispatchery.core.scheduler.cluster.ExecutorState;
import io.dispatchery.core.scheduler.graph.StageState;
import io.dispatchery.core.scheduler.job.Job;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Makes the messages that launch one stage's attempts. An executor is told of the stage, and of its shuffles, once. */
final class StageMessages {
    private final StageState stage;
    private final long resultLimit;
    private final Set<ExecutorState> defined = new LinkedHashSet<>(4);
    private final Set<ExecutorState> located = new HashSet<>(4);
    private @Nullable DefineLocations locations;
    private int payloadBytes;

    StageMessages(StageState stage, long resultLimit) {
        this.stage = stage;
        this.resultLimit = resultLimit;
    }

    int payloadBytes() {
        return payloadBytes;
    }

    boolean isDefinedOn(ExecutorState executor) {
        return defined.contains(executor);
    }

    /** With {@code canWait}, the executor has enough to do until it next reports. */
    void launch(Attempt attempt, LaunchContents contents, boolean canWait) {
        ExecutorState executor = attempt.executor();
        byte[] payload = contents.payload();
        if (payload != null) {
            define(executor, payload);
        }
        locateShuffles(executor);
        if (!contents.gang().isEmpty()) {
            executor.outbox().sendLater(new DefineGang(stage.id(), contents.gang()));
        }
        Job job = attempt.launch().job();
        Duration limit = job.spec().retries().attemptTimeout();
        LaunchTask message = new LaunchTask(
                job.id(),
                job.spec().properties(),
                stage.id(),
                attempt.id(),
                attempt.partition(),
                attempt.count(),
                attempt.number(),
                contents.arguments(),
                locateOneToOne(attempt.partition(), attempt.end(), executor),
                attempt.sent().resources(),
                limit == null ? 0 : TimeUnit.NANOSECONDS.convert(limit),
                contents.wantsResults(),
                contents.last());
        executor.outbox().sendLaunch(message, canWait);
    }

    private void define(ExecutorState executor, byte[] payload) {
        Stage spec = stage.spec();
        defined.add(executor);
        payloadBytes = payload.length;
        executor.outbox()
                .sendLater(new DefineStage(
                        stage.id(),
                        stage.code().id(),
                        spec.kind(),
                        payload,
                        spec.partitions(),
                        spec.needs().cores(),
                        resultLimit,
                        stage.inputs().size(),
                        spec.isResident()));
    }

    /** Sends the locations of the all-to-all inputs, unless the executor has the current ones. */
    private void locateShuffles(ExecutorState executor) {
        if (stage.inputs().isEmpty() || !located.add(executor)) {
            return;
        }
        if (locations == null) {
            Map<Integer, Locations> inputs = new HashMap<>();
            for (StageState.Edge edge : stage.inputs()) {
                if (!edge.isOneToOne()) {
                    inputs.put(
                            edge.index(),
                            edge.producer().ledger().locate(0, edge.producer().partitions()));
                }
            }
            locations = new DefineLocations(stage.id(), inputs);
        }
        if (!locations.inputs().isEmpty()) {
            executor.outbox().sendLater(locations);
        }
    }

    /** The locations of the one-to-one inputs of these partitions, which travel with their launch. */
    private Map<Integer, Locations> locateOneToOne(int from, int to, ExecutorState reader) {
        List<StageState.Edge> edges = stage.oneToOneInputsOf(from);
        if (edges.isEmpty()) {
            return Map.of();
        }
        Map<Integer, Locations> inputs = new HashMap<>();
        for (StageState.Edge edge : edges) {
            StageState producer = edge.producer();
            inputs.put(edge.index(), producer.ledger().locate(from - edge.offset(), to - edge.offset()));
            if (producer.spec().isValue() && producer.ledger().holder(0) != null) {
                producer.addCopier(reader);
            }
        }
        return inputs;
    }

    void forgetLocations() {
        locations = null;
        located.clear();
    }

    /** Lets the executors drop the stage's task. */
    void release() {
        for (ExecutorState executor : defined) {
            executor.outbox().sendLater(new ReleaseStage(stage.id()));
        }
    }
}
