package io.dispatchery.testkit.simulator;

import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Stage;
import java.time.Duration;

/** Measures the real scheduler on more executors than one machine could run. Decoding and sockets are not counted. */
public final class ScaleSimulation {
    private static final long PATIENCE = 100_000 * World.SECONDS;
    private static final long TASK_NANOS = 100 * World.MILLIS;

    private final World world = new World(1);
    private final Cluster cluster;
    private final Node driver;

    /** Starts a cluster, and waits for its executors to register. */
    public ScaleSimulation(int executors) {
        world.faulty = false;
        cluster = new Cluster(world, Scenario.plain(executors));
        driver = cluster.driver.node;
        world.runFor(World.SECONDS);
    }

    /** The driver's real time for each task of one job, heartbeats included. A task takes about 100 ms. */
    public Duration driverTimePerTask(int tasks) {
        long before = driver.busyNanos;
        submit(tasks);
        awaitSuccess();
        return Duration.ofNanos((driver.busyNanos - before) / tasks);
    }

    /**
     * Kills executors at one instant, halfway through a stage of this many tasks. Returns all the real time that the
     * driver spends in the next simulated millisecond, in which it learns of every death and plans again.
     */
    public Duration driverTimeForLosing(int executors, int tasks) {
        submit(tasks);
        world.runFor(TASK_NANOS * tasks / cluster.alive().size() / 2);
        long before = driver.busyNanos;
        // Paused, so that the news arrives as it would at a busy loop: all in one turn.
        driver.pause(500 * World.MICROS);
        cluster.alive().stream().limit(executors).forEach(SimulatedExecutor::crash);
        world.runFor(World.MILLIS);
        Duration stall = Duration.ofNanos(driver.busyNanos - before);
        awaitSuccess();
        return stall;
    }

    private void submit(int tasks) {
        int number = cluster.programs.size();
        Stage stage = Program.stageFor(number, tasks);
        cluster.programs.add(Program.plain(number, stage, TASK_NANOS));
        cluster.submit(JobSpec.of(stage));
    }

    private void awaitSuccess() {
        cluster.awaitJobs(PATIENCE);
        Referee.check(cluster.referee.failed == 0, "the job failed");
    }
}
