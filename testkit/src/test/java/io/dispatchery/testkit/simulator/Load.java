package io.dispatchery.testkit.simulator;

import static io.dispatchery.api.job.Stage.Input.allToAll;
import static io.dispatchery.api.job.Stage.Input.oneToOne;
import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.job.JobGroup;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Needs;
import io.dispatchery.api.job.Stage;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Work that grows in proportion to a size. Given the size, a load prepares, and returns the part that is to be counted. */
public enum Load implements IntFunction<Runnable> {
    PLAIN_JOBS(size -> jobs(size, Needs.ONE_CORE)),
    JOBS_THAT_NEED_A_GPU(size -> jobs(size, Needs.ONE_CORE.withResource(Program.GPU, 1))),
    JOBS_THAT_NEED_A_LABEL(size -> jobs(size, Needs.ONE_CORE.withLabel(Program.ZONE, "odd"))),
    JOBS_THAT_NEED_TWO_CORES(size -> jobs(size, Needs.ONE_CORE.withCores(2))),
    GANGS(size -> jobs(size, Needs.ONE_CORE.asGang())),
    JOBS_OF_TWO_GROUPS(size -> jobsInGroups(size, 2)),
    JOBS_THAT_EACH_HAVE_A_GROUP(size -> jobsInGroups(size, size)),
    JOBS_THAT_NO_EXECUTOR_CAN_RUN(size -> hopelessJobs(size, 2, job -> "none")),
    JOBS_THAT_EACH_NEED_ANOTHER_MISSING_LABEL(size -> hopelessJobs(size, 2, job -> "none " + job)),
    MISSING_LABELS_ON_A_CLUSTER_THAT_MAY_GROW(size -> hopelessJobs(size, 4, job -> "none " + job)),
    JOBS_THAT_READ_THE_START_OF_ONE_CACHE(size -> jobsOnOneCache(size, true)),
    JOBS_THAT_TAKE_THE_START_OF_ONE_CACHE(size -> jobsOnOneCache(size, false)),
    JOBS_THAT_READ_ALL_OF_ONE_CACHE(Load::jobsOnOneSmallCache),
    UNION_OF_ONE_TO_ONE_INPUTS(Load::unionOfOneToOneInputs),
    UNION_OF_ALL_TO_ALL_INPUTS(size -> unionOfAllToAllInputs(size / 3)),
    LOOP_WITH_A_CACHE_AND_NEW_UPDATES_IN_EACH_ROUND(Load::loop),
    CHAIN_OF_JOBS_ONE_BY_ONE(size -> chain(size, true)),
    CHAIN_OF_JOBS_ALL_AT_ONCE(size -> chain(size, false)),
    JOBS_BESIDE_A_BROKEN_EXECUTOR(size -> jobsOnABrokenExecutor(size, 2, 0)),
    JOBS_THAT_ALL_FAIL_ON_A_BROKEN_EXECUTOR(size -> jobsOnABrokenExecutor(size, 1, size)),
    CANCELLED_JOBS(size -> cancelledJobs(size, false)),
    CANCELLED_JOBS_ON_ONE_CACHE(size -> cancelledJobs(size, true)),
    TICKS_WHILE_JOBS_WAIT(Load::ticksWhileJobsWait),
    EXECUTORS(size -> executors(size / 3)),
    EXECUTORS_THAT_ARE_REPLACED(size -> replacedExecutors(size / 3));

    @SuppressWarnings("ImmutableEnumChecker") // The functions have no state.
    private final IntFunction<Runnable> preparation;

    Load(IntFunction<Runnable> preparation) {
        this.preparation = preparation;
    }

    @Override
    public Runnable apply(int size) {
        return preparation.apply(size);
    }

    private static void repeat(int times, Runnable action) {
        IntStream.range(0, times).forEach(time -> action.run());
    }

    private static Runnable jobs(int size, Needs needs) {
        Host host = new Host(2);
        return () -> {
            repeat(size, () -> host.submit(host.stage(1, needs, List.of())));
            host.awaitSuccess();
        };
    }

    private static Runnable jobsInGroups(int size, int groups) {
        Host host = new Host(2);
        return () -> {
            for (int job = 0; job < size; job++) {
                JobGroup group = new JobGroup("group " + job % groups, 1 + job % 2);
                host.submit(JobSpec.of(host.stage(1)).withGroup(group).withPriority(job % 3));
            }
            host.awaitSuccess();
        };
    }

    /** As many plain jobs run while those wait. */
    private static Runnable hopelessJobs(int size, int mostExecutors, IntFunction<String> zone) {
        Host host = new Host(Map.of(
                "executors",
                "2",
                "executors.max",
                Integer.toString(mostExecutors),
                "placement.timeout",
                10 * size + "ms"));
        return () -> {
            for (int job = 0; job < size; job++) {
                host.submit(host.stage(1, Needs.ONE_CORE.withLabel(Program.ZONE, zone.apply(job)), List.of()));
                host.submit(host.stage(1));
            }
            host.awaitEnds(size, 0);
        };
    }

    /** One job wants all of a wide cache, and the others one partition: through a stage of their own, or directly. */
    private static Runnable jobsOnOneCache(int size, boolean throughReaders) {
        Host host = new Host(2);
        Stage cache = host.retain(host.stage(size));
        return () -> {
            host.submit(host.stage(size, oneToOne(cache, 0)));
            repeat(size, () -> {
                Stage last = throughReaders ? host.stage(size, oneToOne(cache, 0)) : cache;
                host.submit(JobSpec.of(last).firstPartitions(1));
            });
            host.awaitSuccess();
        };
    }

    private static Runnable jobsOnOneSmallCache(int size) {
        Host host = new Host(2);
        Stage cache = host.retain(host.stage(4));
        return () -> {
            repeat(size, () -> host.submit(host.stage(4, oneToOne(cache, 0))));
            host.awaitSuccess();
        };
    }

    private static Runnable unionOfOneToOneInputs(int size) {
        return union(size, (host, index) -> oneToOne(host.stage(1), index));
    }

    private static Runnable unionOfAllToAllInputs(int size) {
        return union(size, (host, index) -> allToAll(host.stage(1)));
    }

    private static Runnable union(int size, BiFunction<Host, Integer, Stage.Input> input) {
        Host host = new Host(2);
        List<Stage.Input> inputs = IntStream.range(0, size)
                .mapToObj(index -> input.apply(host, index))
                .toList();
        return () -> {
            host.submit(host.stage(size, Needs.ONE_CORE, inputs));
            host.awaitSuccess();
        };
    }

    /** Each round caches a shuffle of the last one's cache, runs a job on that, and closes the old cache. */
    private static Runnable loop(int size) {
        Host host = new Host(2);
        return () -> {
            Stage cache = host.retain(host.stage(2));
            for (int round = 0; round < size; round++) {
                Stage next = host.retain(host.stage(2, allToAll(host.stage(2, oneToOne(cache, 0)))));
                host.submit(host.stage(2, oneToOne(next, 0)));
                host.awaitSuccess();
                host.release(cache);
                cache = next;
            }
        };
    }

    /** Each job reads the retained stage of the one before. */
    private static Runnable chain(int size, boolean oneByOne) {
        Host host = new Host(Map.of("executors", "2"));
        return () -> {
            Stage last = host.retain(host.stage(1));
            for (int job = 0; job < size; job++) {
                last = host.retain(host.stage(1, oneToOne(last, 0)));
                host.submit(last);
                if (oneByOne) {
                    host.awaitSuccess();
                }
            }
            host.awaitSuccess();
        };
    }

    private static Runnable jobsOnABrokenExecutor(int size, int executors, int failures) {
        Host host = new Host(executors);
        host.cluster.alive().get(0).breakDown(10_000 * World.SECONDS);
        return () -> {
            repeat(size, () -> host.submit(host.stage(1)));
            host.awaitEnds(failures, 0);
        };
    }

    /** The oldest job goes first, so a stage that they share changes its owner each time. */
    private static Runnable cancelledJobs(int size, boolean shared) {
        Host host = new Host(2);
        Needs unmet = Needs.ONE_CORE.withCores(3);
        List<Stage.Input> inputs =
                shared ? List.of(oneToOne(host.retain(host.stage(1, unmet, List.of())), 0)) : List.of();
        return () -> {
            repeat(size, () -> host.submit(host.stage(1, unmet, inputs)));
            IntStream.range(0, size).forEach(host::cancel);
            host.awaitEnds(0, size);
        };
    }

    /** The number of ticks grows with the size, so the cost of each must not. */
    private static Runnable ticksWhileJobsWait(int size) {
        Host host = new Host(2);
        host.submit(host.endlessStage(4));
        repeat(size, () -> host.submit(host.stage(1)));
        return () -> host.world.runFor(10 * World.MILLIS * size);
    }

    private static Runnable executors(int size) {
        Host host = new Host(size);
        return () -> {
            host.submit(host.stage(4 * size, oneToOne(host.stage(4 * size), 0)));
            repeat(size, () -> host.submit(host.stage(1)));
            host.awaitSuccess();
        };
    }

    /** They are pre-empted one after another, while a job waits for slots. */
    private static Runnable replacedExecutors(int size) {
        Host host = new Host(size);
        List<SimulatedExecutor> victims = host.cluster.alive();
        host.submit(host.endlessStage(4 * size));
        return () -> {
            for (SimulatedExecutor victim : victims) {
                victim.preempt();
                host.world.runFor(200 * World.MILLIS / size);
            }
            host.world.runFor(300 * World.MILLIS);
            assertThat(host.cluster.alive()).hasSize(size).allMatch(SimulatedExecutor::isBusy);
        };
    }
}
