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
import io.dispatchery.core.protocol.Outcome;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** One attempt: reads its inputs at some moment, takes its time, and ends as its program and chance decide. */
final class SimulatedAttempt implements RunningAttempt {
    private static final long ACCUMULATOR = 7;

    private final Assignment assignment;
    private final SimulatedExecutor executor;
    private final World world;
    private final Scenario scenario;
    private final Referee referee;
    private final Program program;
    private final long startedAt;
    private boolean ended;

    SimulatedAttempt(
            Assignment assignment, SimulatedExecutor executor, World world, Scenario scenario, Cluster cluster) {
        this.assignment = assignment;
        this.executor = executor;
        this.world = world;
        this.scenario = scenario;
        this.referee = cluster.referee;
        this.program = cluster.programs.get(Program.numberIn(assignment.stage().payload()));
        this.startedAt = world.now();
        executor.node.after(world.duration(1, program.meanNanos()), this::read);
    }

    private void read() {
        List<Output> inputs = new ArrayList<>();
        for (int i = 0; i < program.stage().inputs().size(); i++) {
            Assignment.Producers producers = assignment.input(i);
            for (int producer = producers == null ? 0 : producers.from();
                    producers != null && producer < producers.to();
                    producer++) {
                Locations locations = producers.locations();
                Output input = executor.read(locations, producer);
                if (input == null) {
                    lose(locations, producer);
                    return;
                }
                inputs.add(input);
            }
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
            referee.halted(program, partition);
            executor.die(ExitCause.failed("a task halted it"));
        } else if (program.has(Program.Curse.THROWS, partition) || world.fault(scenario.taskFailureRate())) {
            end(new Ending.Failed("it threw", "", new byte[0], false));
        } else {
            Output output = Output.compute(program, partition, program.deterministic() ? 0 : world.nonce(), inputs);
            referee.computed(output);
            if (program.writes()) {
                executor.store(new BlockId(assignment.stage().stageId(), assignment.attemptId()), output);
            }
            byte[] value =
                    ByteBuffer.allocate(Long.BYTES).putLong(output.value()).array();
            end(new Ending.Succeeded(
                    assignment.reported(value),
                    program.writes(),
                    program.writes() ? output.value() : 0,
                    program.counts() ? List.of(new JobResult.Update(ACCUMULATOR, value)) : List.of()));
        }
    }

    private void end(Ending ending) {
        if (!ended) {
            ended = true;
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
    public Measurements measure() {
        return Measurements.NONE;
    }
}
