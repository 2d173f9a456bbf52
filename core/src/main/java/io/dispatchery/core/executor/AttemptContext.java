package io.dispatchery.core.executor;

import io.dispatchery.api.block.BlockId;
import io.dispatchery.api.job.JobResult;
import io.dispatchery.api.memory.TaskMemoryManager;
import io.dispatchery.api.metrics.Metric;
import io.dispatchery.api.metrics.TaskMetrics;
import io.dispatchery.api.rpc.RpcPeer;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.api.task.DecodedSegment;
import io.dispatchery.api.task.Gang;
import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.api.task.TaskInput;
import io.dispatchery.api.task.TaskOutput;
import io.dispatchery.core.block.BlockOutput;
import io.dispatchery.core.block.Locations;
import io.dispatchery.core.block.LostInput;
import io.dispatchery.core.block.ReadObserver;
import io.dispatchery.core.control.Assignment;
import io.dispatchery.core.executor.Accumulations.Accumulation;
import io.dispatchery.core.gang.GangMember;
import io.dispatchery.core.host.Scratch;
import io.dispatchery.core.memory.AttemptMemory;
import io.dispatchery.core.protocol.Ending;
import io.dispatchery.core.protocol.ResultClaim;
import io.dispatchery.core.protocol.ResultLimit;
import io.dispatchery.core.settings.ExecutorSettings;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What one attempt sees and owns. Everything is made on first use, since most short tasks use little. */
final class AttemptContext extends AttemptLife implements ReadObserver {
    private final Assignment assignment;
    private final PreparedStage stage;
    private final JobCode code;
    private final Services services;
    private final SlotWaits waits;
    private final AttemptMetrics metrics;
    private final Map<Integer, ValueBlocks.Value> valueBlocks;
    private volatile @Nullable LostInput lostInput;
    private volatile @Nullable String failurePlace;
    private volatile @Nullable Accumulations accumulations;
    private @Nullable BlockOutput output;
    private @Nullable AttemptMemory memory;
    private @Nullable Scratch scratch;
    private @Nullable Gang gang;
    private @Nullable Set<BlockId> decodedBlocks;
    private volatile ValueBlocks.@Nullable Decoded offered;

    AttemptContext(
            Assignment assignment, PreparedStage stage, Services services, SlotWaits waits, AttemptMetrics metrics) {
        this.assignment = assignment;
        this.stage = stage;
        this.code = stage.code;
        this.services = services;
        this.waits = waits;
        this.metrics = metrics;
        this.valueBlocks = services.valueBlocks.readBy(assignment);
    }

    @Override
    public String applicationId() {
        return services.applicationId();
    }

    @Override
    public long jobId() {
        return assignment.jobId();
    }

    @Override
    public Map<String, String> properties() {
        return assignment.properties();
    }

    @Override
    public long stageId() {
        return assignment.stage().stageId();
    }

    @Override
    public String kind() {
        return assignment.stage().kind();
    }

    @Override
    public int partition() {
        return assignment.partition();
    }

    @Override
    public int partitions() {
        return assignment.stage().partitions();
    }

    @Override
    public long attemptId() {
        return assignment.attemptId();
    }

    @Override
    public int attemptNumber() {
        return assignment.attemptNumber();
    }

    @Override
    public String executorId() {
        return services.executorId;
    }

    @Override
    public byte[] argument() {
        return assignment.argument();
    }

    @Override
    public List<String> resources(String name) {
        return List.copyOf(assignment.resources().getOrDefault(name, List.of()));
    }

    @Override
    public TaskInput input(int index) {
        Assignment.Producers producers = assignment.input(index);
        if (producers == null) {
            return segment -> InputStream.nullInputStream();
        }
        Locations locations = producers.locations();
        if (locations.result() != null && assignment.oneToOneInputs().containsKey(index)) {
            return new ValueInput(locations, valueBlocks.get(index), this);
        }
        return new BlockInput(producers, this);
    }

    /** The decoded parts of a block that this executor holds, or that this attempt is writing. */
    synchronized DecodedSegment decoded(BlockId block, int segment) {
        checkNotEnded();
        if (decodedBlocks == null) {
            decodedBlocks = new HashSet<>();
        }
        decodedBlocks.add(block);
        return services.memory.decoded().open(block, segment, serializer());
    }

    @Override
    public DecodedSegment decodedOutput(int segment) {
        return decoded(new BlockId(stageId(), attemptId()), segment);
    }

    InputStream read(Locations locations, int from, int to, int segment) {
        InputStream stream = services.blocks.read(locations, from, to, segment, this);
        onCompletion(stream);
        return stream;
    }

    @Override
    public void offerDecoded(int segment, Object value) {
        offered = serializer().isImmutable(value) ? new ValueBlocks.Decoded(serializer(), segment, value) : null;
    }

    /** The attempt has written its block. Only the executor's loop calls this. */
    void shareDecoded() {
        ValueBlocks.Decoded object = offered;
        if (object != null) {
            services.valueBlocks.written(new BlockId(stageId(), attemptId()), object);
        }
    }

    @Override
    public void bytesRead(long bytes) {
        metrics.add(Metric.BYTES_IN, bytes);
    }

    @Override
    public void waited(long nanos) {
        metrics.add(Metric.FETCH_WAIT_NANOS, nanos);
    }

    @Override
    public synchronized void lost(LostInput lost) {
        if (lostInput == null) {
            lostInput = lost;
        }
    }

    @Nullable
    LostInput lostInput() {
        return lostInput;
    }

    @Override
    public void failedAt(String place) {
        failurePlace = place;
    }

    @Nullable
    String failurePlace() {
        return failurePlace;
    }

    @Override
    public synchronized TaskOutput output() {
        if (output == null) {
            checkNotEnded();
            output = services.blocks.create(new BlockId(stageId(), attemptId()));
        }
        return output;
    }

    @Override
    public synchronized Gang gang() {
        if (assignment.gang().isEmpty()) {
            throw new PermanentFailureException(
                    "a task asked for its gang, but its stage is no gang; give the stage Needs.asGang()");
        }
        if (gang == null) {
            checkNotEnded();
            gang = new GangMember(this, assignment.gang(), services.rpc);
        }
        return gang;
    }

    /** A result is held here up to three times over before it is on its way. */
    @Override
    public long resultLimit() {
        return Math.min(assignment.stage().resultLimit(), services.heapBytes / 6);
    }

    @Override
    public void checkResultSize(long bytes) {
        if (bytes > resultLimit()) {
            throw new PermanentFailureException(ResultLimit.exceeded(bytes, resultLimit()));
        }
    }

    @Override
    public Serializer serializer() {
        return code.serializer();
    }

    @Override
    public TaskMetrics metrics() {
        return metrics;
    }

    @Override
    public synchronized TaskMemoryManager memory() {
        if (memory == null) {
            checkNotEnded();
            memory = services.memory.forAttempt();
        }
        return memory;
    }

    synchronized long peakMemory() {
        return memory == null ? 0 : memory.peak();
    }

    @Override
    public synchronized Path scratchDirectory() {
        if (scratch == null) {
            checkNotEnded();
            scratch = new Scratch(services::scratchDirectory, "attempt-" + attemptId() + "-");
        }
        return scratch.get();
    }

    @Override
    public @Nullable Object broadcast(long id) {
        return stage.broadcasts().get(id);
    }

    @Override
    @SuppressWarnings("unchecked") // One id is always used with one type.
    public <T> T accumulator(long id, Supplier<T> zero, Function<T, byte[]> encoder) {
        Accumulations known = accumulations;
        Accumulation<?> accumulation = known == null ? null : known.find(id);
        if (accumulation == null) {
            accumulation = addAccumulation(id, new Accumulation<>(zero.get(), encoder));
        }
        return (T) accumulation.value();
    }

    private synchronized Accumulation<?> addAccumulation(long id, Accumulation<?> fresh) {
        Accumulations known = accumulations;
        if (known == null) {
            known = new Accumulations();
            accumulations = known;
        }
        return known.add(id, fresh);
    }

    @Override
    public synchronized void discardAccumulatorUpdates() {
        accumulations = null;
    }

    @Override
    public synchronized int workAtEnd() {
        Accumulations known = accumulations;
        return super.workAtEnd() + (known == null ? 0 : known.size());
    }

    @Override
    public void keepResident(AutoCloseable object) {
        if (!assignment.stage().resident()) {
            throw new PermanentFailureException("only a stage that was made with asResident can keep an object");
        }
        checkNotEnded();
        services.residents.keep(attemptId(), object, code);
    }

    @Override
    public AutoCloseable resident(long attemptId) {
        return services.residents.get(attemptId);
    }

    @Override
    public boolean awaitWithoutSlot(Future<?> future, long timeout, TimeUnit unit) throws InterruptedException {
        return waits.await(assignment, future, unit.toNanos(timeout));
    }

    @Override
    public RpcPeer driver() {
        return services.driver.bulk();
    }

    @Override
    public RpcPeer executor() {
        return services.rpc.self();
    }

    /** Commits the block last, so that nothing can fail after it exists. */
    Ending succeed(byte[] returned) throws IOException {
        byte[] result = assignment.reported(returned);
        Accumulations known = accumulations;
        List<JobResult.Update> updates = List.of();
        int resultBytes = result == null ? 0 : result.length;
        long size = resultBytes;
        if (known != null) {
            updates = known.drain();
            for (JobResult.Update update : updates) {
                size += update.value().length;
            }
        }
        checkResultSize(size);
        if (size >= ResultClaim.LEAST_BYTES) {
            announceResult(size);
        }
        metrics.add(Metric.BYTES_OUT, resultBytes);
        if (output == null || !output.commit()) {
            return new Ending.Succeeded(result, false, 0, updates);
        }
        metrics.add(Metric.BYTES_OUT, output.size());
        return new Ending.Succeeded(result, true, output.checksum(), updates);
    }

    private void announceResult(long bytes) {
        long total = services.driver.claim(
                new ResultClaim(executorId(), attemptId(), bytes),
                services.settings().get(ExecutorSettings.DRIVER_TIMEOUT));
        long limit = assignment.stage().resultLimit();
        if (total > limit) {
            throw new PermanentFailureException(ResultLimit.exceeded(total, limit));
        }
    }

    /** Frees what the attempt owned. Nothing more is made once its completions have run. */
    void release() {
        closeQuietly(output);
        closeQuietly(memory);
        closeQuietly(scratch);
        if (decodedBlocks != null) {
            // Its own block may never have been committed, and another may have been removed just before it was opened.
            decodedBlocks.stream()
                    .filter(block -> !services.blocks.contains(block))
                    .forEach(services.memory.decoded()::remove);
        }
    }
}
