package io.dispatchery.testkit.simulator;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.backend.ExitCause;
import io.dispatchery.api.block.BlockId;
import io.dispatchery.api.job.ExecutorInfo;
import io.dispatchery.core.block.Holder;
import io.dispatchery.core.block.Locations;
import io.dispatchery.core.control.Assignment;
import io.dispatchery.core.control.ExecutorControl;
import io.dispatchery.core.control.ExecutorEffects;
import io.dispatchery.core.control.RunningAttempt;
import io.dispatchery.core.protocol.Message;
import io.dispatchery.core.protocol.Message.BlocksCopied;
import io.dispatchery.core.protocol.Message.RegisterExecutor;
import io.dispatchery.core.protocol.Outcome;
import io.dispatchery.core.scheduler.environment.Link;
import io.dispatchery.core.settings.SchedulerSettings;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The real executor state machine, with its effects carried out in the simulated world. */
final class SimulatedExecutor implements ExecutorEffects {
    final String id;
    final Node node;
    final Wire toDriver;
    final Wire fromDriver;
    final Map<BlockId, Output> blocks;
    final ExecutorControl control;

    private final World world;
    private final Scenario scenario;
    private final Cluster cluster;
    private final int cores;
    private final Set<String> gpusInUse = new HashSet<>();
    private final Set<BlockId> written = new HashSet<>();
    private int coresInUse;

    SimulatedExecutor(String id, World world, Scenario scenario, Cluster cluster) {
        this.id = id;
        this.world = world;
        this.scenario = scenario;
        this.cluster = cluster;
        this.cores = world.between(1, scenario.mostCores());
        this.blocks = scenario.sharedStore() ? cluster.sharedBlocks : new LinkedHashMap<>();
        this.control = new ExecutorControl(cores, scenario.settings(), this);
        this.node = new Node(world, control::endTurn);

        DriversEnd link = new DriversEnd();
        toDriver = new Wire(
                world,
                scenario.latency(),
                message -> cluster.driver.run(scheduler -> {
                    link.heard++;
                    scheduler.receive(link, message);
                }),
                () -> cluster.driver.run(scheduler -> scheduler.disconnected(link, "closed")));
        fromDriver = new Wire(
                world,
                scenario.latency(),
                message -> node.run(() -> control.receive(message)),
                () -> node.run(() -> control.stop("closed", false)));
        Map<String, List<String>> resources =
                Map.of(Program.GPU, List.of("0", "1").subList(0, world.between(1, 2)));
        ExecutorInfo info = new ExecutorInfo(id, id, id, 0, cores, 0, resources, Map.of(), "");
        node.after(
                0, () -> control.register(new RegisterExecutor(info, world.nonce(), Map.of(Program.KIND, 1), false)));
        node.repeat(SchedulerSettings.tickNanos(scenario.settings()), control::tick);
    }

    void die(ExitCause cause) {
        if (!node.isDead()) {
            node.kill();
            toDriver.close();
            cluster.reportExit(id, cause);
        }
    }

    /** A block as this executor can read it now, from wherever the locations say. */
    @Nullable
    Output read(Locations locations, int producer) {
        int index = locations.holderOf()[producer];
        BlockId block = new BlockId(locations.stageId(), locations.attemptOf()[producer]);
        if (index == Locations.SHARED) {
            return blocks.get(block);
        }
        Referee.check(index >= 0, "a task was launched with no location for its input");
        SimulatedExecutor holder = reach(locations.holders().get(index));
        return holder == null ? null : holder.blocks.get(block);
    }

    @Nullable
    SimulatedExecutor reach(Holder address) {
        SimulatedExecutor holder = requireNonNull(cluster.executors.get(address.executorId()));
        return holder == this || (!holder.node.isDead() && world.now() >= cluster.isolatedUntil) ? holder : null;
    }

    @Override
    public RunningAttempt start(Assignment assignment, boolean measure) {
        coresInUse += assignment.stage().cores();
        Referee.check(coresInUse <= cores, "an executor runs more than it has slots for");
        for (String gpu : assignment.resources().getOrDefault(Program.GPU, List.of())) {
            Referee.check(gpusInUse.add(gpu), "two attempts hold one GPU");
        }
        return new SimulatedAttempt(assignment, this, world, scenario, cluster);
    }

    void finished(Assignment assignment, Outcome outcome) {
        coresInUse -= assignment.stage().cores();
        assignment.resources().getOrDefault(Program.GPU, List.of()).forEach(gpusInUse::remove);
        control.finished(assignment, outcome);
    }

    @Override
    public long nanoTime() {
        return world.now();
    }

    @Override
    public void setAlarm(long nanos) {
        node.after(nanos, control::alarm);
    }

    @Override
    public long usedMemoryBytes() {
        return blocks.size();
    }

    @Override
    public void send(Message message) {
        toDriver.send(message);
    }

    @Override
    public void releaseStage(long stageId) {}

    /** As in a real shared store, it removes those that it wrote. */
    @Override
    public void removeBlocks(long stageId) {
        blocks.keySet().removeIf(block -> block.stageId() == stageId && written.contains(block));
    }

    @Override
    public void removeBlock(BlockId block) {
        blocks.remove(block);
    }

    boolean holdsNothingItWrote() {
        return written.stream().noneMatch(blocks::containsKey);
    }

    void store(BlockId block, Output output) {
        blocks.put(block, output);
        written.add(block);
    }

    @Override
    public void copyBlocks(Holder from, List<BlockId> wanted) {
        node.after(world.duration(World.MICROS, 200 * World.MILLIS), () -> {
            SimulatedExecutor holder = reach(from);
            List<BlockId> copied = new ArrayList<>();
            for (BlockId block : wanted) {
                Output output = holder == null ? null : holder.blocks.get(block);
                if (output != null) {
                    store(block, output);
                    copied.add(block);
                }
            }
            send(new BlocksCopied(from.executorId(), copied));
        });
    }

    @Override
    public void releaseBroadcast(long broadcastId) {}

    @Override
    public void releaseLoader(long loaderId) {}

    @Override
    public void stop(String reason, boolean orderly) {
        die(ExitCause.failed(reason));
    }

    private final class DriversEnd implements Link {
        /** A paused driver reads nothing, so this does not grow then. */
        long heard;

        @Override
        public void send(Message message) {
            fromDriver.send(message);
        }

        @Override
        public void close(String reason) {
            fromDriver.close();
        }

        @Override
        public String host() {
            return id;
        }

        @Override
        public long bytesReceived() {
            return heard;
        }
    }
}
