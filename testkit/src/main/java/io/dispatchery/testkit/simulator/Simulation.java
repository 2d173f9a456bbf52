package io.dispatchery.testkit.simulator;

import java.time.Duration;
import java.util.Objects;

/**
 * One seeded run. First jobs and faults come together. Then the faults stop and every job must end, even if executors
 * go on dying. Then those last, a fresh job must succeed, and when all is released nothing may be left anywhere.
 */
public final class Simulation {
    private static final long PATIENCE = 600 * World.SECONDS;

    private Simulation() {}

    /**
     * What a run that passed came to.
     *
     * @param fingerprint the same for every run of one seed
     */
    public record Summary(long steps, int succeededJobs, int failedJobs, int executors, long fingerprint) {}

    /** Throws {@link AssertionError}, with the seed, if any rule is broken. */
    public static Summary run(long seed) {
        World world = new World(seed);
        try {
            return run(world);
        } catch (RuntimeException | AssertionError e) {
            throw new AssertionError("seed " + seed + ", at " + Duration.ofNanos(world.now()) + ": " + e, e);
        }
    }

    private static Summary run(World world) {
        Scenario scenario = Scenario.pick(world);
        Cluster cluster = new Cluster(world, scenario);
        Referee referee = cluster.referee;
        Workload workload = new Workload(world, cluster);
        workload.schedule(scenario.faultyNanos());
        new Faults(world, cluster).schedule(scenario.faultyNanos());
        world.runFor(scenario.faultyNanos());

        world.faulty = false;
        cluster.isolatedUntil = 0;
        cluster.awaitJobs(PATIENCE);

        cluster.mortal = false;
        workload.closeActors();
        workload.submitHealthy();
        cluster.awaitJobs(PATIENCE);

        workload.releaseAll();
        Referee.check(world.runUntil(() -> isClean(cluster), PATIENCE), "something was never released");
        return new Summary(
                world.stepCount(), referee.succeeded, referee.failed, cluster.executors.size(), referee.fingerprint());
    }

    /** A shared store keeps what dying executors wrote and never reported, until the application ends. */
    private static boolean isClean(Cluster cluster) {
        return cluster.driver.scheduler.isEmpty()
                && cluster.referee.hasJudgedAll()
                && cluster.subtasks.isEmpty()
                && cluster.alive().stream()
                        .allMatch(executor -> executor.control.isEmpty() && executor.holdsNothingItWrote());
    }

    /** Arguments: the first seed, and how many to run. */
    public static void main(String[] arguments) {
        if (!String.join(" ", arguments).matches("-?\\d{1,18} [1-9]\\d{0,17}")) {
            System.err.println("usage: simulate FIRST_SEED COUNT");
            System.exit(2);
        }
        long first = Long.parseLong(arguments[0]);
        long count = Long.parseLong(arguments[1]);
        long steps = 0;
        long right = 0;
        long errors = 0;
        for (long seed = first; seed - first < count; seed++) {
            try {
                Summary summary = run(seed);
                steps += summary.steps;
                right += summary.succeededJobs;
                errors += summary.failedJobs;
            } catch (AssertionError e) {
                Objects.requireNonNullElse(e.getCause(), e).printStackTrace(System.err);
                System.out.println("FAILED: " + e.getMessage() + "; replay with: testkit/simulate " + seed + " 1");
                System.exit(1);
            }
        }
        System.out.println(count + " seeds passed: " + steps + " steps, " + right + " right answers, " + errors
                + " justified errors");
    }
}
