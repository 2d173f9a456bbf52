package io.dispatchery.core.protocol;

import io.dispatchery.api.block.BlockId;
import io.dispatchery.api.job.ExecutorInfo;
import io.dispatchery.api.metrics.Measurements;
import io.dispatchery.core.block.Holder;
import io.dispatchery.core.block.Locations;
import java.util.List;
import java.util.Map;

/** A control message. User values travel inside as opaque bytes, so decoding one never runs user code. */
public sealed interface Message {
    /** Raised with any change to these messages. Both ends must have the same. */
    int VERSION = 4;

    String DRIVER_ENDPOINT = "driver";
    String EXECUTOR_ENDPOINT = "executor";

    /** Asked by an executor before it builds itself, and answered with {@link DriverProperties}. */
    record RetrieveProperties() implements Message {}

    record DriverProperties(String applicationId, Map<String, String> settings) implements Message {}

    /**
     * Sent once the executor is fully built.
     *
     * @param incarnation tells this process from others that had the same id
     * @param kinds the version of each task kind that it has
     * @param embedded whether it shares the driver's JVM, and so cannot be ended by force
     */
    record RegisterExecutor(ExecutorInfo info, long incarnation, Map<String, Integer> kinds, boolean embedded)
            implements Message {}

    /** All that can be read of a registration in another version of the protocol. */
    record RegisterOtherVersion(int version) implements Message {}

    /** With {@code measure}, someone listens, so attempts report their metrics. */
    record RegisteredExecutor(String host, boolean measure) implements Message {}

    record RegisterExecutorFailed(String reason) implements Message {}

    record StatusUpdate(List<Outcome> outcomes) implements Message {}

    /** The attempt has run for longer than its time limit. It goes on until the driver kills it. */
    record Overdue(long attemptId) implements Message {}

    /** The attempt has given up its cores while it waits, or else wants them back. */
    record Suspension(long attemptId, boolean suspended) implements Message {}

    record Heartbeat(long usedMemoryBytes, Map<Long, Measurements> attempts) implements Message {}

    /** The executor has measured another round trip to the driver than before, and its {@link Pacing} follows that. */
    record RoundTrip(long nanos) implements Message {}

    /** Where an attempt's thread is after it has run for this long. The innermost frame is first. */
    record Stack(long attemptId, long runNanos, String state, List<String> frames) implements Message {}

    /** How often the stage's attempts were seen with each stack of methods, since the last such message. */
    record Profile(long stageId, Map<List<String>, Integer> stacks) implements Message {}

    /** The executor was told that it will be ended after this long. */
    record Draining(long noticeNanos) implements Message {}

    /** Answers {@link CopyBlocks} with the blocks that did arrive. */
    record BlocksCopied(String fromExecutorId, List<BlockId> blocks) implements Message {}

    /** Everything that one turn of the driver's loop has for one executor. Batches do not nest. */
    record Batch(List<Message> messages) implements Message {}

    /**
     * Sent once to each executor, before the stage's first launch there.
     *
     * @param loaderId the class loader that its classes come from
     * @param inputs how many inputs it has
     * @param resident whether an attempt that succeeds keeps its slots until {@link ReleaseResident}
     */
    @SuppressWarnings("ArrayRecordComponent") // Opaque bytes, never compared.
    record DefineStage(
            long stageId,
            long loaderId,
            String kind,
            byte[] payload,
            int partitions,
            int cores,
            long resultLimit,
            int inputs,
            boolean resident)
            implements Message {}

    /** Where a stage's all-to-all inputs are, by their indexes. It holds for the launches that follow it. */
    record DefineLocations(long stageId, Map<Integer, Locations> inputs) implements Message {}

    /** Where a gang's members run, in the order of their partitions. It holds for the launches that follow it. */
    record DefineGang(long stageId, List<GangHost> hosts) implements Message {}

    /**
     * Attempts with consecutive ids at consecutive partitions.
     *
     * @param properties those of the job that they run for
     * @param arguments one for each attempt, or none
     * @param oneToOneInputs where the outputs are that these attempts read one-to-one, by the inputs' indexes
     * @param resources the addresses that the attempt holds; only for a launch of one
     * @param timeLimitNanos how long each may run before it is reported as {@link Overdue}, or zero
     * @param wantsResults whether a job asks for their results
     * @param last whether no more of the stage is meant for this executor, so that the executor need not ask for a refill
     */
    record LaunchTask(
            long jobId,
            Map<String, String> properties,
            long stageId,
            long firstAttemptId,
            int firstPartition,
            int count,
            int attemptNumber,
            List<byte[]> arguments,
            Map<Integer, Locations> oneToOneInputs,
            Map<String, List<String>> resources,
            long timeLimitNanos,
            boolean wantsResults,
            boolean last)
            implements Message {}

    record KillTask(long attemptId) implements Message {}

    /** The attempt is to be given back unless it has started. The answer is its outcome, or {@link TaskStarted}. */
    record RecallTask(long attemptId) implements Message {}

    /** The attempt had started when it was recalled, and goes on. */
    record TaskStarted(long attemptId) implements Message {}

    /** Answers a {@link Heartbeat}. */
    record Acknowledge() implements Message {}

    /** The stage has no attempt left anywhere, so its task and its inputs' locations can go. */
    record ReleaseStage(long stageId) implements Message {}

    /** The stage's blocks can go. */
    record ReleaseBlocks(long stageId) implements Message {}

    record RemoveBlock(BlockId block) implements Message {}

    record CopyBlocks(Holder from, List<BlockId> blocks) implements Message {}

    /** What this attempt of a resident stage has kept can go. */
    record ReleaseResident(long attemptId) implements Message {}

    record ReleaseBroadcast(long broadcastId) implements Message {}

    /** The host has let go of the class loader, so what is kept for it can go once no stage uses it. */
    record ReleaseLoader(long loaderId) implements Message {}

    /** With {@code orderly}, nothing went wrong, and the executor ends with status zero. */
    record StopExecutor(String reason, boolean orderly) implements Message {}
}
