package io.dispatchery.testkit.simulator;

import io.dispatchery.api.backend.ExitCause;
import io.dispatchery.api.block.BlockId;
import io.dispatchery.api.job.JobResult;
import io.dispatchery.api.metrics.Measurements;
import io.dispatchery.core.block.Locations;
import io.dispatchery.core.block.LostInput;
import io.dispatchery.core.control.Assignment;
import io.dispatchery.core.control.RunningAttempt;
import io.dispatchery.core.protocol.Ending;
import io.dispatchery.core.protocol.Message;
import io.dispatchery.core.protocol.Outcome;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** One attempt: reads its inputs at some moment, waits if it must, takes its time, and ends as its program and chance decide. */
final class SimulatedAttempt implements RunningAttempt {
    private static final long ACCUMULATOR = 7;

    private final Assignment assignment;
    private final SimulatedExecutor executor;
    private final World world;
    private final Scenario scenario;
    private final Referee referee;
    private final Subtasks subtasks;
    private final List<Program> programs;
    private final Program program;
    private final long startedAt;
    private boolean begun;
    private boolean recalled;
    private boolean ended;

    SimulatedAttempt(
            Assignment assignment, SimulatedExecutor executor, World world, Scenario scenario, Cluster cluster) {
        this.assignment = assignment;
        this.executor = executor;
        this.world = world;
        this.scenario = scenario;
        this.referee = cluster.referee;
        this.subtasks = cluster.subtasks;
        this.programs = cluster.programs;
        this.program = programs.get(Program.numberIn(assignment.stage().payload()));
        this.startedAt = world.now();
        Referee.check(
                assignment.argument().length == program.stage().argument(assignment.partition()).length,
                "an attempt has the wrong argument");
        Referee.check(
                assignment.properties().equals(Cluster.propertiesOf(assignment.jobId())),
                "an attempt has another job's properties");
        String pin = program.stage().needs().executorId();
        Referee.check(pin == null || pin.equals(executor.id), "a pinned attempt runs elsewhere");
        checkGang();
        assignment.oneToOneInputs().values().forEach(executor::mayCopy);
        executor.node.after(world.duration(1, program.meanNanos()), this::read);
        if (world.fault(0.1)) {
            executor.node.after(world.duration(1, 4 * program.meanNanos()), this::reportStack);
        }
    }

    /** A stack is taken beside the attempt, and so may reach the driver after its end. */
    private void reportStack() {
        executor.send(new Message.Stack(assignment.attemptId(), runNanos(), "running", List.of("a frame")));
    }

    private void checkGang() {
        List<String> hosts = new ArrayList<>();
        assignment.gang().forEach(host -> hosts.addAll(Collections.nCopies(host.members(), host.executorId())));
        Referee.check(hosts.size() == (isInGang() ? assignment.stage().partitions() : 0), "a gang has the wrong size");
        if (isInGang()) {
            Referee.check(
                    hosts.get(assignment.partition()).equals(executor.id),
                    "a member runs elsewhere than its gang says");
            referee.memberStarted(assignment.attemptId() - assignment.partition(), hosts);
        }
    }

    long runNanos() {
        return world.now() - startedAt;
    }

    boolean isInGang() {
        return program.stage().needs().gang();
    }

    /** Such attempts are few, and losing them is what matters most, so faults seek them out. */
    boolean dependsOnOthers() {
        return isInGang() || subtasks.isParent(program) || !program.awaited().equals(Wait.NONE);
    }

    /** The members of one run of a gang are launched in order, and so have consecutive ids. */
    boolean isPeerOf(SimulatedAttempt other) {
        return assignment.stage().stageId() == other.assignment.stage().stageId()
                && assignment.attemptId() - assignment.partition()
                        == other.assignment.attemptId() - other.assignment.partition();
    }

    /** A member of a gang throws when it misses a peer, often before the driver knows of the loss. */
    void losePeer(String executorId) {
        executor.node.after(world.duration(1, 10 * World.MILLIS), () -> fail(executorId));
    }

    private void read() {
        if (recalled) {
            end(new Ending.Returned());
            return;
        }
        if (!ended) {
            begun = true;
            referee.stops.began(assignment, executor.id);
        }
        List<Output> inputs = new ArrayList<>();
        for (int i = 0; i < program.stage().inputs().size(); i++) {
            Assignment.Producers producers = assignment.input(i);
            for (int producer = producers == null ? 0 : producers.from();
                    producers != null && producer < producers.to();
                    producer++) {
                Locations locations = producers.locations();
                Output input = read(i, locations, producer);
                if (input == null) {
                    lose(locations, producer);
                    return;
                }
                inputs.add(input);
            }
        }
        if (subtasks.isParent(program) && !ended) {
            BooleanSupplier done = subtasks.start(program, executor.id, assignment);
            executor.suspend(assignment);
            awaitChildren(done, inputs);
        } else {
            await(inputs);
        }
    }

    /** Its time may run out, and then it goes on without its children. */
    private void awaitChildren(BooleanSupplier done, List<Output> inputs) {
        if (ended) {
            return;
        }
        boolean timedOut = world.fault(0.01);
        if (timedOut || done.getAsBoolean()) {
            executor.resume(assignment, timedOut, () -> await(inputs));
        } else {
            executor.node.after(world.duration(World.MILLIS, Wait.POLL_NANOS), () -> awaitChildren(done, inputs));
        }
    }

    private @Nullable Output read(int input, Locations locations, int producer) {
        byte[] result = locations.result();
        Referee.check(
                (result != null) == producerOf(input).stage().isValue(), "only a value's result goes to its readers");
        Output value = result == null ? null : referee.answers.outputOf(result);
        if (locations.holderOf()[producer] == Locations.EMPTY) {
            return value != null ? value : Output.nothing(producerOf(input), locations.first() + producer);
        }
        Output block = executor.read(locations, producer);
        Referee.check(
                value == null || block == null || value.value() == block.value(),
                "a value's result and block are of two runs");
        return block;
    }

    private Program producerOf(int input) {
        return programs.get(
                Program.numberIn(program.stage().inputs().get(input).stage().payload()));
    }

    private void await(List<Output> inputs) {
        if (ended) {
            return;
        }
        if (!program.awaited().isOver(assignment.partition())) {
            executor.node.after(Wait.POLL_NANOS, () -> await(inputs));
            return;
        }
        long nanos = world.fault(0.02)
                ? 2 * World.SECONDS
                : world.duration(program.meanNanos() / 2, 2 * program.meanNanos());
        executor.node.after(nanos, () -> compute(inputs));
    }

    private void lose(Locations locations, int producer) {
        int holder = locations.holderOf()[producer];
        boolean unreachable = holder >= 0 && executor.reach(locations.holders().get(holder)) == null;
        end(new Ending.InputLost(new LostInput(
                locations.stageId(),
                locations.first() + producer,
                locations.attemptOf()[producer],
                unreachable,
                "lost")));
    }

    private void compute(List<Output> inputs) {
        int partition = assignment.partition();
        if (ended) {
            return;
        }
        if (program.has(Program.Curse.KILLS_ITS_EXECUTOR, partition)) {
            referee.attempts.halted(assignment.attemptId());
            executor.die(Fate.Harm.HALTED, ExitCause.failed("a task halted it"));
        } else if (program.has(Program.Curse.THROWS, partition)
                || executor.isBroken()
                || world.fault(scenario.taskFailureRate())) {
            fail("");
        } else {
            Output output = Output.compute(program, partition, program.deterministic() ? 0 : world.nonce(), inputs);
            referee.answers.computed(output);
            if (!output.isEmpty()) {
                executor.store(new BlockId(assignment.stage().stageId(), assignment.attemptId()), output);
            }
            byte[] value =
                    ByteBuffer.allocate(Long.BYTES).putLong(output.value()).array();
            end(new Ending.Succeeded(
                    assignment.reported(value),
                    !output.isEmpty(),
                    output.checksum(),
                    output.counts() ? List.of(new JobResult.Update(ACCUMULATOR, value)) : List.of()));
        }
    }

    private void fail(String lostPeer) {
        if (!ended) {
            referee.attempts.threw(assignment.attemptId(), lostPeer);
            end(new Ending.Failed(lostPeer.isEmpty() ? "it threw" : "it lost a peer", "", new byte[0], false));
        }
    }

    private void end(Ending ending) {
        if (!ended) {
            ended = true;
            referee.stops.ended(assignment);
            executor.finished(
                    assignment,
                    new Outcome(assignment.attemptId(), ending, world.now() - startedAt, Measurements.NONE));
        }
    }

    /** It may well finish before it notices, or never end at all. */
    @Override
    public void kill() {
        if (world.fault(0.1)) {
            ended = true;
        } else {
            executor.node.after(world.duration(1, 50 * World.MILLIS), () -> end(new Ending.Killed()));
        }
    }

    @Override
    public boolean recall() {
        recalled = !begun;
        return recalled;
    }

    @Override
    public Measurements measure() {
        return Measurements.NONE;
    }
}
