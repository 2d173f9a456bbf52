package io.dispatchery.testkit.simulator;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.backend.ExecutorProfile;
import io.dispatchery.api.backend.ExitCause;
import io.dispatchery.api.block.BlockId;
import io.dispatchery.api.job.ExecutorInfo;
import io.dispatchery.api.job.Needs;
import io.dispatchery.core.block.Holder;
import io.dispatchery.core.block.Locations;
import io.dispatchery.core.control.Assignment;
import io.dispatchery.core.control.ExecutorControl;
import io.dispatchery.core.control.ExecutorEffects;
import io.dispatchery.core.control.RunningAttempt;
import io.dispatchery.core.protocol.Ending;
import io.dispatchery.core.protocol.Message;
import io.dispatchery.core.protocol.Message.Batch;
import io.dispatchery.core.protocol.Message.BlocksCopied;
import io.dispatchery.core.protocol.Message.KillTask;
import io.dispatchery.core.protocol.Message.LaunchTask;
import io.dispatchery.core.protocol.Message.Overdue;
import io.dispatchery.core.protocol.Message.RecallTask;
import io.dispatchery.core.protocol.Message.RegisterExecutor;
import io.dispatchery.core.protocol.Message.StatusUpdate;
import io.dispatchery.core.protocol.Outcome;
import io.dispatchery.core.scheduler.environment.ExecutorLink;
import io.dispatchery.core.settings.SchedulerSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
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
    private final Map<Long, Map<BlockId, Output>> copies = new HashMap<>();
    private final Set<BlockId> written = new HashSet<>();
    private final Map<Long, SimulatedAttempt> running = new LinkedHashMap<>();
    private final ArgumentLoad arguments;
    private final Map<Long, Assignment> residents = new HashMap<>();
    private final Set<Assignment> suspended = new HashSet<>();
    private int coresInUse;
    private int started;
    private long brokenUntil;
    private boolean hasResumed;

    /** With no profile of its own, it has what the scenario and chance give it. */
    SimulatedExecutor(String id, @Nullable ExecutorProfile profile, World world, Scenario scenario, Cluster cluster) {
        this.id = id;
        this.world = world;
        this.scenario = scenario;
        this.cluster = cluster;
        this.cores = profile != null ? profile.cores() : world.between(scenario.leastCores(), scenario.mostCores());
        this.arguments = new ArgumentLoad(cores);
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
        Map<String, String> labels = Map.of(Program.ZONE, Long.parseLong(id) % 2 == 0 ? "even" : "odd");
        ExecutorInfo info = ExecutorInfo.builder(id)
                .host(id)
                .address(id)
                .cores(cores)
                .resources(resources)
                .labels(profile != null ? profile.labels() : labels)
                .build();
        node.after(
                0, () -> control.register(new RegisterExecutor(info, world.nonce(), Map.of(Program.KIND, 1), false)));
        node.repeat(SchedulerSettings.tickNanos(scenario.settings()), control::tick);
        if (world.chance(0.3)) {
            // The measurement may be far off the wire's latency, and may change at any time.
            node.repeat(
                    world.duration(20_000_000, 500_000_000),
                    () -> control.roundTripMeasured(world.between(0, 2) * 20_000_000L));
        }
        long limit = scenario.lifespan().nanos();
        if (limit > 0) {
            world.after(world.duration(limit, limit + limit / 4), this::endLifespan);
            if (cluster.mortal && world.chance(0.5)) {
                cluster.referee.harmed(id, Fate.Harm.GIVEN_NOTICE);
                cluster.driver.after(0, scheduler -> scheduler.executorExpires(id, Duration.ofNanos(limit)));
            }
        }
    }

    private void endLifespan() {
        if (cluster.mortal && !node.isDead()) {
            scenario.lifespan().end().accept(this);
        }
    }

    void crash() {
        die(Fate.Harm.CRASHED, ExitCause.failed("it crashed"));
    }

    void preempt() {
        die(Fate.Harm.TAKEN_AWAY, ExitCause.preempted("it was pre-empted"));
    }

    /** Its host gives notice, to it or to the driver, and then takes it away. */
    void drain() {
        Duration notice = Duration.ofMillis(world.between(1, 1_000));
        cluster.referee.harmed(id, Fate.Harm.GIVEN_NOTICE);
        if (world.chance(0.5)) {
            node.run(() -> control.drain(notice));
        } else {
            cluster.driver.run(scheduler -> scheduler.executorDraining(id, notice));
        }
        world.after(notice.toNanos(), this::preempt);
    }

    /** For this long, every attempt on it throws. */
    void breakDown(long nanos) {
        brokenUntil = world.now() + nanos;
    }

    boolean isBroken() {
        return world.now() < brokenUntil;
    }

    boolean isBusy() {
        return !running.isEmpty();
    }

    void die(Fate.Harm harm, ExitCause cause) {
        if (!node.isDead()) {
            cluster.referee.harmed(id, harm);
            die(cause);
        }
    }

    void die(ExitCause cause) {
        if (!node.isDead()) {
            node.kill();
            toDriver.close();
            cluster.reportExit(id, cause);
            running.values().stream().filter(SimulatedAttempt::isInGang).forEach(this::tellPeers);
        }
    }

    private void tellPeers(SimulatedAttempt member) {
        for (SimulatedExecutor other : cluster.alive()) {
            other.running.values().stream().filter(member::isPeerOf).forEach(peer -> peer.losePeer(id));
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
        Map<BlockId, Output> ofStage = copies.get(locations.stageId());
        if (ofStage != null && ofStage.containsKey(block)) {
            return ofStage.get(block);
        }
        SimulatedExecutor holder = reach(locations.holders().get(index));
        Output output = holder == null ? null : holder.blocks.get(block);
        if (ofStage != null && output != null) {
            ofStage.put(block, output);
        }
        return output;
    }

    /** An attempt starts that has this input. If that is a value's block, it is kept from its first read on. */
    void mayCopy(Locations input) {
        if (input.result() != null && input.holderOf()[0] != Locations.EMPTY) {
            copies.putIfAbsent(input.stageId(), new HashMap<>());
        }
    }

    @Nullable
    SimulatedExecutor reach(Holder address) {
        SimulatedExecutor holder = requireNonNull(cluster.executors.get(address.executorId()));
        if (holder == this || (!holder.node.isDead() && world.now() >= cluster.isolatedUntil)) {
            return holder;
        }
        cluster.referee.harmed(holder.id, holder.node.isDead() ? Fate.Harm.MISSED : Fate.Harm.BAD_BLOCKS);
        return null;
    }

    @Override
    public RunningAttempt start(Assignment assignment, boolean measure) {
        coresInUse += assignment.stage().cores();
        // A parent that resumes may have taken the cores that the driver meant for a gang.
        boolean mayExceed = assignment.stage().cores() == 0
                || (hasResumed && !assignment.gang().isEmpty());
        Referee.check(coresInUse <= cores || mayExceed, "an executor runs more than it has slots for");
        for (String gpu : gpusOf(assignment)) {
            Referee.check(gpusInUse.add(gpu), "two attempts hold one GPU");
        }
        if (++started == scenario.lifespan().tasks()) {
            world.after(world.duration(1, World.MILLIS), this::endLifespan);
        }
        SimulatedAttempt attempt = new SimulatedAttempt(assignment, this, world, scenario, cluster);
        if (attempt.dependsOnOthers() && world.fault(0.15)) {
            world.after(
                    world.duration(World.MICROS, 50 * World.MILLIS), world.chance(0.7) ? this::crash : this::preempt);
        }
        running.put(assignment.attemptId(), attempt);
        return attempt;
    }

    void suspend(Assignment attempt) {
        suspended.add(attempt);
        arguments.suspended(attempt.attemptId());
        coresInUse -= attempt.stage().cores();
        control.suspend(attempt);
    }

    /** With {@code atOnce}, it does not wait for cores. */
    void resume(Assignment attempt, boolean atOnce, Runnable next) {
        hasResumed = true;
        control.resume(attempt, () -> {
            if (suspended.remove(attempt)) {
                int before = coresInUse;
                coresInUse += attempt.stage().cores();
                Referee.check(
                        coresInUse <= cores || atOnce || before == coresOfResidents(),
                        "an attempt resumed with no slot");
                node.after(0, next);
            }
        });
        if (atOnce) {
            control.resumeNow(attempt);
        }
    }

    void finished(Assignment assignment, Outcome outcome) {
        running.remove(assignment.attemptId());
        coresInUse -= suspended.remove(assignment) ? 0 : assignment.stage().cores();
        if (assignment.stage().resident() && outcome.ending() instanceof Ending.Succeeded) {
            residents.put(assignment.attemptId(), assignment);
            coresInUse += assignment.stage().cores();
        } else {
            gpusOf(assignment).forEach(gpusInUse::remove);
        }
        control.finished(assignment, outcome);
    }

    private static List<String> gpusOf(Assignment attempt) {
        return attempt.resources().getOrDefault(Program.GPU, List.of());
    }

    @Override
    public void releaseResident(long attemptId) {
        cluster.referee.residents.closed(attemptId);
        Assignment resident = residents.remove(attemptId);
        if (resident != null) {
            coresInUse -= resident.stage().cores();
            gpusOf(resident).forEach(gpusInUse::remove);
        }
    }

    boolean hasResidents() {
        return !residents.isEmpty();
    }

    private int coresOfResidents() {
        return residents.values().stream()
                .mapToInt(resident -> resident.stage().cores())
                .sum();
    }

    /** What it has left for attempts, with the label that pins them to it. */
    ExecutorInfo besideResidents(ExecutorInfo whole) {
        List<String> gpus = new ArrayList<>(whole.resources().getOrDefault(Program.GPU, List.of()));
        residents.values().forEach(resident -> gpus.removeAll(gpusOf(resident)));
        Map<String, String> labels = new HashMap<>(whole.labels());
        labels.put(Needs.EXECUTOR_LABEL, id);
        return ExecutorInfo.builder(id)
                .cores(cores - coresOfResidents())
                .resources(Map.of(Program.GPU, gpus))
                .labels(labels)
                .build();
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
        if (message instanceof StatusUpdate update) {
            arguments.reported(update);
        } else if (message instanceof Overdue overdue) {
            long runNanos = requireNonNull(running.get(overdue.attemptId())).runNanos();
            cluster.referee.attempts.overdue(id, overdue.attemptId(), runNanos, cluster.referee.turn());
        }
        toDriver.send(message);
    }

    @Override
    public void releaseStage(long stageId) {}

    /** As in a real shared store, it removes those that it wrote. */
    @Override
    public void removeBlocks(long stageId) {
        copies.remove(stageId);
        blocks.keySet().removeIf(block -> block.stageId() == stageId && written.contains(block));
    }

    @Override
    public void removeBlock(BlockId block) {
        blocks.remove(block);
    }

    boolean wrote(BlockId block) {
        return written.contains(block);
    }

    boolean holdsNothingItWrote() {
        return written.stream().noneMatch(blocks::containsKey) && copies.isEmpty();
    }

    void store(BlockId block, Output output) {
        blocks.put(block, output);
        written.add(block);
        if (scenario.judged()) {
            cluster.referee.errors.recordOf(output.task()).stored(cluster.referee.errors.fateOf(id));
        }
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

    /** To the driver, an end that it did not order is a crash. */
    @Override
    public void stop(String reason, boolean orderly) {
        if (!reason.startsWith("the driver stopped")) {
            cluster.referee.harmed(id, Fate.Harm.CRASHED);
        }
        die(ExitCause.failed(reason));
    }

    private final class DriversEnd implements ExecutorLink {
        /** A paused driver reads nothing, so this does not grow then. */
        long heard;

        @Override
        public void send(Message message) {
            for (Message order : message instanceof Batch batch ? batch.messages() : List.<Message>of()) {
                if (order instanceof LaunchTask launch) {
                    arguments.launched(launch);
                } else if (order instanceof KillTask kill) {
                    cluster.referee.attempts.killed(kill.attemptId());
                } else if (order instanceof RecallTask recall) {
                    cluster.referee.attempts.killed(recall.attemptId());
                }
            }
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
