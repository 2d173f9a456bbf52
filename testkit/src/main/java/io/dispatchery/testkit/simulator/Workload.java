package io.dispatchery.testkit.simulator;

import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Needs;
import io.dispatchery.api.job.Stage;
import io.dispatchery.core.code.Code;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The user: builds random stage graphs, and submits, caches and cancels at random times. */
final class Workload {
    private final World world;
    private final Cluster cluster;
    private final List<Stage> readable = new ArrayList<>();
    private final List<Stage> retained = new ArrayList<>();

    Workload(World world, Cluster cluster) {
        this.world = world;
        this.cluster = cluster;
    }

    /** Spreads its jobs over that time. */
    void schedule(long nanos) {
        for (int jobs = world.between(1, 6); jobs > 0; jobs--) {
            world.after(world.duration(nanos / 100, nanos), this::submitRandom);
        }
        if (world.chance(0.2)) {
            world.after(world.duration(nanos / 100, nanos), () -> submitBurst(world.pick(List.of(1, 1, 4, 30))));
        }
    }

    /** Jobs that look alike and come close together. Most are tiny, so the scheduler takes all of them for that. */
    private void submitBurst(int partitions) {
        for (int jobs = world.between(2, 30); jobs > 0; jobs--) {
            world.after(world.duration(100 * World.MICROS, 30 * World.MILLIS), () -> {
                long meanNanos =
                        world.duration(World.MICROS, world.chance(0.1) ? 100 * World.MILLIS : 20 * World.MICROS);
                cluster.submit(JobSpec.of(
                        define(partitions, List.of(), Needs.ONE_CORE, false, Program.Curse.NONE, meanNanos)));
            });
        }
    }

    private void submitRandom() {
        List<Stage> pool = new ArrayList<>();
        if (!readable.isEmpty() && world.chance(0.6)) {
            pool.add(world.pick(retained.isEmpty() ? readable : retained));
            pool.add(world.pick(readable));
        }
        for (int stages = world.between(0, 4); stages > 0; stages--) {
            Stage stage = randomStage(pool, true);
            pool.add(stage);
            readable.add(stage);
            if (world.chance(0.25)) {
                retain(stage);
            }
        }
        Stage last = !pool.isEmpty() && world.chance(0.15) ? world.pick(pool) : randomStage(pool, false);
        JobSpec spec = JobSpec.of(last).withWeight(world.between(1, 3));
        spec = world.chance(0.15) ? spec.firstPartitions(world.between(0, last.partitions())) : spec;
        spec = world.chance(0.3) ? spec.withSpeculation() : spec;
        spec = world.chance(0.05) ? spec.withDeadline(Duration.ofMillis(world.between(1, 1_000))) : spec;
        long id = cluster.submit(spec);
        if (world.chance(0.15)) {
            cluster.driver.after(world.duration(1, World.SECONDS), scheduler -> {
                cluster.referee.cancelling(id);
                scheduler.cancel(id);
            });
        }
        if (!retained.isEmpty() && world.chance(0.2)) {
            release(world.pick(retained));
        }
    }

    /** A plain shuffle, which nothing excuses from succeeding on a healthy cluster. */
    void submitHealthy() {
        Stage map = define(world.between(1, 6), List.of(), Needs.ONE_CORE, true, Program.Curse.NONE);
        cluster.submit(
                JobSpec.of(define(2, List.of(Stage.Input.allToAll(map)), Needs.ONE_CORE, false, Program.Curse.NONE)));
    }

    void releaseAll() {
        List.copyOf(retained).forEach(this::release);
    }

    private void retain(Stage stage) {
        retained.add(stage);
        cluster.driver.run(scheduler -> scheduler.retain(stage, Code.SYSTEM));
    }

    private void release(Stage stage) {
        retained.remove(stage);
        cluster.driver.run(scheduler -> scheduler.release(stage));
    }

    private Stage randomStage(List<Stage> earlier, boolean writes) {
        boolean gang = world.chance(0.06);
        int partitions = world.chance(0.03) ? 0 : world.between(1, gang ? 3 : world.chance(0.1) ? 40 : 6);
        List<Stage.Input> inputs = new ArrayList<>();
        for (int count = earlier.isEmpty() ? 0 : world.between(1, 2); count > 0; count--) {
            Stage from = world.chance(0.6) ? earlier.get(earlier.size() - 1) : world.pick(earlier);
            if (world.chance(0.3) && !gang) {
                partitions = Math.max(partitions, from.partitions());
                inputs.add(Stage.Input.oneToOne(from, world.between(0, partitions - from.partitions())));
            } else {
                inputs.add(Stage.Input.allToAll(from));
            }
        }
        Needs needs = gang ? Needs.ONE_CORE.asGang() : Needs.ONE_CORE;
        needs = world.chance(0.08) ? needs.withCores(world.between(0, 2)) : needs;
        needs = world.chance(0.08) ? needs.withResource(Program.GPU, 1) : needs;
        Program.Curse curse = world.chance(0.06) ? world.pick(List.of(Program.Curse.values())) : Program.Curse.NONE;
        needs = curse == Program.Curse.NEEDS_WHAT_NO_EXECUTOR_HAS ? needs.withLabel("zone", "none") : needs;
        return define(partitions, inputs, needs, writes, curse);
    }

    private Stage define(int partitions, List<Stage.Input> inputs, Needs needs, boolean writes, Program.Curse curse) {
        return define(partitions, inputs, needs, writes, curse, world.duration(10 * World.MICROS, 100 * World.MILLIS));
    }

    private Stage define(
            int partitions,
            List<Stage.Input> inputs,
            Needs needs,
            boolean writes,
            Program.Curse curse,
            long meanNanos) {
        int number = cluster.programs.size();
        Stage stage = Program.stageFor(number, partitions).withInputs(inputs).withNeeds(needs);
        cluster.programs.add(new Program(
                number,
                stage,
                world.chance(0.6),
                writes,
                world.chance(0.5),
                meanNanos,
                curse,
                world.between(0, Math.max(0, partitions - 1))));
        return stage;
    }
}
