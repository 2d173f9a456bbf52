package io.dispatchery.core.executor;

import io.dispatchery.api.block.BlockId;
import io.dispatchery.api.rpc.MessageCodec;
import io.dispatchery.api.rpc.RpcEndpoint;
import io.dispatchery.api.rpc.RpcEndpointRef;
import io.dispatchery.api.rpc.RpcPeer;
import io.dispatchery.core.block.Holder;
import io.dispatchery.core.control.Assignment;
import io.dispatchery.core.control.ExecutorControl;
import io.dispatchery.core.control.ExecutorEffects;
import io.dispatchery.core.control.RunningAttempt;
import io.dispatchery.core.host.HeapReserve;
import io.dispatchery.core.host.SerialLoop;
import io.dispatchery.core.protocol.ControlCodec;
import io.dispatchery.core.protocol.Ending;
import io.dispatchery.core.protocol.Message;
import io.dispatchery.core.protocol.Message.BlocksCopied;
import io.dispatchery.core.protocol.Message.DefineStage;
import io.dispatchery.core.protocol.Message.RegisterExecutor;
import io.dispatchery.core.protocol.Outcome;
import io.dispatchery.core.rpc.RoundTrips;
import io.dispatchery.core.settings.SchedulerSettings;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Connects an executor's state machine to the world: feeds it messages and time, and carries out its effects. */
final class ExecutorEndpoint implements RpcEndpoint<Message>, ExecutorEffects, AutoCloseable {

    private final Services services;
    private final Consumer<ExecutorRuntime.End> onEnd;
    private final RpcEndpointRef<Message> driver;
    private final ExecutorControl control;
    private final SerialLoop loop;
    private final StackSampler sampler;
    private final SlotWaits waits;
    private final BiConsumer<TaskRunner, Outcome> report = this::finished;
    private final Map<Long, PreparedStage> prepared = new ConcurrentHashMap<>();
    private final Queue<PreparedStage> released = new ConcurrentLinkedQueue<>();
    private final Set<Long> releasedLoaders = ConcurrentHashMap.newKeySet();
    private @Nullable PreparedStage latest;
    private boolean orphaned;

    ExecutorEndpoint(Services services, Consumer<ExecutorRuntime.End> onEnd) {
        this.services = services;
        this.onEnd = onEnd;
        this.driver = services.driver.control.endpoint(Message.DRIVER_ENDPOINT, ControlCodec.INSTANCE);
        this.control = new ExecutorControl(services.backend.capacity(), services.settings(), this);
        this.sampler = new StackSampler(this::send);
        this.loop = new SerialLoop(control::endTurn, this::crashed, services.threads);
        this.waits = new SlotWaits(control, loop, services);
    }

    void start(RegisterExecutor registration) {
        services.rpc.register(Message.EXECUTOR_ENDPOINT, this, loop);
        loop.execute(() -> {
            control.register(registration);
            if (!services.driver.control.isConnected()) {
                onDisconnected(services.driver.control, "the connection ended before the executor could register");
            }
        });
        if (!registration.embedded()) {
            measureRoundTrip(
                    services.settings().get(SchedulerSettings.HEARTBEAT).toNanos());
        }
        long tickNanos = SchedulerSettings.tickNanos(services.settings());
        Runnable tick = loop.coalescing(this::tick);
        services.threads.repeat(tickNanos, () -> {
            tick.run();
            sampler.sample();
            if (!released.isEmpty() || !releasedLoaders.isEmpty()) {
                services.threads.execute(() -> {
                    releaseTasks();
                    releaseUnusedLoaders();
                });
            }
        });
    }

    private void measureRoundTrip(long heartbeatNanos) {
        RoundTrips trips = services.driver.roundTrips;
        trips.measure(() -> loop.execute(() -> {
            control.roundTripMeasured(trips.nanos());
            // Only a loop that works asks again, since the driver takes any bytes for a sign of life.
            services.threads.after(heartbeatNanos, () -> measureRoundTrip(heartbeatNanos));
        }));
    }

    private void tick() {
        control.tick();
        List<AttemptThread> threads = new ArrayList<>();
        for (RunningAttempt attempt : control.running()) {
            threads.add(((TaskRunner) attempt).thread());
        }
        sampler.watch(threads, control.isMeasuring());
    }

    void drain(Duration notice) {
        loop.execute(() -> control.drain(notice));
    }

    void stop(String reason) {
        loop.execute(() -> control.stop(reason, true));
    }

    private void finished(TaskRunner attempt, Outcome outcome) {
        loop.execute(new Finish(control, attempt, outcome));
    }

    /** No lambda, since one that captures is slow to make until the optimizing compiler has come to it. */
    private record Finish(ExecutorControl control, TaskRunner attempt, Outcome outcome) implements Runnable {
        @Override
        public void run() {
            if (outcome.ending() instanceof Ending.Succeeded success && success.wroteBlock()) {
                attempt.context().shareDecoded();
            }
            control.finished(attempt.assignment(), outcome);
        }
    }

    private void crashed(Throwable failure) {
        HeapReserve.awaitRoom();
        control.stop("the executor's loop failed: " + failure, false);
        LoggerFactory.getLogger(ExecutorEndpoint.class).error("the executor's loop failed", failure);
    }

    @Override
    public MessageCodec<Message> codec() {
        return ControlCodec.INSTANCE;
    }

    @Override
    public void receive(Message message, RpcPeer sender) {
        if (sender.equals(services.driver.control)) {
            try {
                control.receive(message);
            } catch (RuntimeException | Error e) {
                crashed(e);
            }
        }
    }

    @Override
    public void onDisconnected(RpcPeer peer, String reason) {
        if (peer.equals(services.driver.control)) {
            orphaned = true;
            control.stop("the connection to the driver ended: " + reason, false);
        }
    }

    @Override
    public long nanoTime() {
        return System.nanoTime();
    }

    @Override
    public void setAlarm(long nanos) {
        services.threads.after(nanos, () -> loop.execute(control::alarm));
    }

    @Override
    public long usedMemoryBytes() {
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }

    @Override
    public void send(Message message) {
        driver.send(message);
    }

    @Override
    public RunningAttempt start(Assignment assignment, boolean measure) {
        PreparedStage stage = latest;
        if (stage == null || stage.definition.stageId() != assignment.stage().stageId()) {
            stage = preparedFor(assignment.stage());
            latest = stage;
        }
        TaskRunner runner = new TaskRunner(assignment, stage, services, waits, measure, report);
        runner.launch();
        return runner;
    }

    private PreparedStage preparedFor(DefineStage definition) {
        PreparedStage stage = prepared.get(definition.stageId());
        if (stage == null) {
            stage = new PreparedStage(definition, services);
            prepared.put(definition.stageId(), stage);
        }
        return stage;
    }

    @Override
    public void releaseStage(long stageId) {
        latest = null;
        sampler.stageReleased(stageId);
        PreparedStage stage = prepared.remove(stageId);
        if (stage != null) {
            released.add(stage);
        }
    }

    /** A plugin's code, so off the loop; and once for each tick, since a wake-up for each job would slow short ones. */
    private void releaseTasks() {
        for (PreparedStage stage = released.poll(); stage != null; stage = released.poll()) {
            stage.release();
        }
    }

    @Override
    public void removeBlocks(long stageId) {
        services.valueBlocks.release(stageId);
        services.blocks.removeStage(stageId);
        services.memory.decoded().removeStage(stageId);
    }

    @Override
    public void removeBlock(BlockId block) {
        services.valueBlocks.release(block);
        services.blocks.remove(block);
        services.memory.decoded().remove(block);
    }

    @Override
    public void copyBlocks(Holder from, List<BlockId> blocks) {
        services.threads.execute(() -> {
            List<BlockId> copied = new ArrayList<>();
            try {
                for (BlockId block : blocks) {
                    services.blocks.copyFrom(from, block);
                    copied.add(block);
                }
            } catch (IOException | RuntimeException e) {
                LoggerFactory.getLogger(ExecutorEndpoint.class).warn("cannot take over a block of {}", from, e);
            }
            send(new BlocksCopied(from.executorId(), copied));
        });
    }

    @Override
    public void releaseResident(long attemptId) {
        var unused = services.residents.release(attemptId);
    }

    @Override
    public void releaseBroadcast(long broadcastId) {
        services.broadcasts.release(broadcastId);
    }

    @Override
    public void releaseLoader(long loaderId) {
        releasedLoaders.add(loaderId);
    }

    private void releaseUnusedLoaders() {
        for (long id : List.copyOf(releasedLoaders)) {
            if (prepared.values().stream().noneMatch(stage -> stage.code.id == id)
                    && !services.residents.usesLoader(id)
                    && releasedLoaders.remove(id)) {
                services.releaseLoader(id);
            }
        }
    }

    @Override
    public void stop(String reason, boolean orderly) {
        sampler.flush();
        onEnd.accept(new ExecutorRuntime.End(reason, orderly, orphaned));
    }

    /** Releases the tasks that are still prepared. */
    @Override
    public void close() {
        released.addAll(prepared.values());
        releaseTasks();
    }
}
