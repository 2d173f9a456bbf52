package io.dispatchery.api.task;

import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.memory.TaskMemoryManager;
import io.dispatchery.api.metrics.TaskMetrics;
import io.dispatchery.api.plugin.PluginContext;
import io.dispatchery.api.rpc.RpcPeer;
import io.dispatchery.api.serializer.Serializer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One attempt's view of the system. It may be used from any thread, until the attempt ends. */
public interface TaskContext {
    /** The attempt that this thread runs, for library code that is not handed a context. */
    static Optional<TaskContext> current() {
        return Optional.ofNullable(CurrentTask.get());
    }

    /** The {@linkplain PluginContext#applicationId id} of the cluster that runs the attempt. */
    default String applicationId() {
        return "";
    }

    /** The job that the attempt runs for. A stage that several jobs need runs for one of them. */
    default long jobId() {
        throw new UnsupportedOperationException();
    }

    /** The {@linkplain JobSpec#withProperty properties} of that job. */
    default Map<String, String> properties() {
        return Map.of();
    }

    long stageId();

    /** The name of the stage's task kind. */
    default String kind() {
        throw new UnsupportedOperationException();
    }

    int partition();

    /** How many partitions the stage has. */
    int partitions();

    /** Unique within the application. */
    long attemptId();

    /** How many attempts at this partition came before this one. */
    int attemptNumber();

    String executorId();

    /** The bytes that the stage holds for this partition alone; empty if it has none. */
    byte[] argument();

    /** The addresses of a named resource that this attempt holds alone, such as the ids of its GPUs. */
    List<String> resources(String name);

    /** The stage's input with this index. */
    TaskInput input(int index);

    TaskOutput output();

    /**
     * Says that this segment of a value stage's output is the encoding of this object. If nothing in it can change,
     * {@link TaskInput#decode} may give that to readers on this executor.
     */
    default void offerDecoded(int segment, Object value) {}

    /** Takes what {@link TaskInput#decoded} will give of this segment of the attempt's own output. */
    default DecodedSegment decodedOutput(int segment) {
        return DecodedSegment.NONE;
    }

    /** The records of a dataset that is the input with this index, or those that a stage wrote to its segment 0. */
    default <T> Iterable<T> readRecords(int input, Class<? super T> type) {
        return readRecords(input, 0, type);
    }

    /**
     * The records that the producers of {@link TaskInput#read} wrote to a segment. Each iterator reads them anew, as they
     * are asked for. A record of another type fails the job.
     */
    default <T> Iterable<T> readRecords(int input, int segment, Class<? super T> type) {
        return () -> new RecordFormat.Reader<>(this, input, segment, type);
    }

    /** Starts segment 0 of the output as records, which is what a dataset reads of a stage. Call it once. */
    default RecordWriter writeRecords() throws IOException {
        return writeRecords(0);
    }

    /** Starts a {@linkplain TaskOutput#segment segment} of the output as records. */
    default RecordWriter writeRecords(int segment) throws IOException {
        return new RecordFormat.Writer(this, segment);
    }

    /** The other attempts of this launch. Throws {@link PermanentFailureException} if the stage is no gang. */
    default Gang gang() {
        throw new UnsupportedOperationException();
    }

    /** The longest result that the job accepts. */
    long resultLimit();

    /** Throws {@link PermanentFailureException}, with the size and the setting, if a result this long is too long. */
    void checkResultSize(long bytes);

    Serializer serializer();

    TaskMetrics metrics();

    TaskMemoryManager memory();

    /** A directory for this attempt alone, made on first use and deleted at its end. */
    Path scratchDirectory();

    /**
     * A value that the driver broadcast. It is fetched and decoded once for each executor, and shared by its attempts, which
     * must not change it. It may be {@link Releasable}.
     */
    @Nullable
    Object broadcast(long id);

    /**
     * This attempt's part of an accumulator, made by {@code zero} on first use. If the attempt succeeds, {@code encoder}
     * turns it into the update that is published with the result.
     */
    <T> T accumulator(long id, Supplier<T> zero, Function<T, byte[]> encoder);

    /** Drops what this attempt has added to accumulators so far, as it should if it repeats work that another counts. */
    default void discardAccumulatorUpdates() {
        throw new UnsupportedOperationException("this context cannot discard accumulator updates");
    }

    /**
     * How many accumulators, kill actions and resources to close this attempt has so far. A kind that runs several pieces of user
     * code in one attempt can end it after a piece that has added some.
     */
    default int workAtEnd() {
        throw new UnsupportedOperationException();
    }

    /**
     * Leaves one object on the executor, in an attempt of a {@linkplain io.dispatchery.api.job.Stage#asResident resident}
     * stage. It is closed if the attempt does not win, when the stage's last lease ends, or when the executor stops. Its
     * {@code close} may block, but the attempt's needs are free by then. What that throws is logged.
     */
    default void keepResident(AutoCloseable object) {
        throw new UnsupportedOperationException();
    }

    /** What that attempt has {@linkplain #keepResident kept} here. Throws {@link PermanentFailureException} if it is gone. */
    default AutoCloseable resident(long attemptId) {
        throw new UnsupportedOperationException();
    }

    /** The driver, to reach its endpoints. */
    RpcPeer driver();

    /** This attempt's executor, to reach its endpoints. */
    RpcPeer executor();

    /**
     * Says where the task was, just before it throws, as in {@code in the solver, on row 17}. If the attempt fails, the
     * last place given ends its reason. That goes to logs, so it should hold no record's content.
     */
    default void failedAt(String place) {}

    /**
     * Waits for work that may need a slot itself, and lets other attempts have this one's cores meanwhile. Named resources stay
     * held. Once the future is done, the attempt gets its cores back before any attempt that has not started. If the time runs
     * out or the thread is interrupted, it goes on at once.
     *
     * @return whether the future is done
     * @throws PermanentFailureException if as many attempts wait here as the setting {@code executor.waiting.max} allows
     */
    default boolean awaitWithoutSlot(Future<?> future, long timeout, TimeUnit unit) throws InterruptedException {
        throw new UnsupportedOperationException("this context cannot give up its slot");
    }

    boolean isKilled();

    /** Throws {@link CancellationException} if the attempt was killed. Cheap enough for each record. */
    void checkKilled();

    /** Runs the action when the attempt is killed, or at once if it has been. The action must not block. */
    void onKill(Runnable action);

    /**
     * Closes the resource when the attempt ends, however it ends, and before its status is sent. The last one added is
     * closed first. If one throws, the rest are still closed and the attempt fails. It may block: the attempt keeps its
     * slot, its resources and its scratch directory until then.
     */
    void onCompletion(AutoCloseable resource);
}
