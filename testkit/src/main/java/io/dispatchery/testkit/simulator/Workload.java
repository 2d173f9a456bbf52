package io.dispatchery.testkit.simulator;

import io.dispatchery.api.job.JobGroup;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Needs;
import io.dispatchery.api.job.RetryOptions;
import io.dispatchery.api.job.Stage;
import io.dispatchery.core.code.Code;
import io.dispatchery.core.protocol.Pacing;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The user: builds random stage graphs, and submits, caches and cancels at random times. */
final class Workload {
    private final World world;
    private final Cluster cluster;
    private final List<Stage> readable = new ArrayList<>();
    private final List<Stage> retained = new ArrayList<>();
    private final List<Stage> actors = new ArrayList<>();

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
        if (world.chance(0.3)) {
            world.after(world.duration(nanos / 100, nanos), this::submitWaiting);
        }
        if (world.chance(0.2)) {
            world.after(world.duration(nanos / 100, nanos / 2), () -> submitOnOneStage(nanos / 2));
        }
        if (world.chance(0.15)) {
            world.after(world.duration(nanos / 100, nanos), this::submitGang);
        }
        if (world.chance(0.05)) {
            world.after(world.duration(nanos / 100, nanos), this::submitEndless);
        }
        if (world.chance(0.2)) {
            world.after(world.duration(nanos / 100, nanos), this::submitRecursion);
        }
        for (int actors = world.chance(0.3) ? world.between(1, 4) : 0; actors > 0; actors--) {
            world.after(world.duration(nanos / 100, nanos / 2), () -> startActor(nanos / 2));
        }
        if (world.chance(0.3)) {
            List<Stage> values = new ArrayList<>();
            for (int nodes = world.between(2, 14); nodes > 0; nodes--) {
                world.after(world.duration(nanos / 100, nanos), () -> growGraph(values));
            }
        }
    }

    /** A resident, and within that time jobs that are pinned beside it. */
    private void startActor(long nanos) {
        Needs needs = Needs.ONE_CORE.withCores(world.between(0, 1));
        needs = world.chance(0.2) ? needs.withResource(Program.GPU, 1) : needs;
        Stage stage = cluster.referee.residents.watch(nextStage(1).withNeeds(needs));
        Program.Curse curse = world.chance(0.05) ? Program.Curse.THROWS : Program.Curse.NONE;
        define(stage, 100, curse, randomNanos(), Wait.NONE);
        cluster.driver.run(scheduler -> scheduler.retain(stage, Code.SYSTEM));
        actors.add(stage);
        submitWithOptions(JobSpec.of(stage));
        for (int calls = world.between(0, 6); calls > 0; calls--) {
            world.after(world.duration(nanos / 10, nanos), () -> call(stage));
        }
        if (world.chance(0.5)) {
            world.after(world.duration(World.MILLIS, 5 * World.SECONDS), () -> close(stage));
        }
    }

    private void call(Stage actor) {
        String executorId = cluster.referee.residents.executorOf(actor);
        if (executorId != null) {
            Needs needs = Needs.ONE_CORE.withCores(world.chance(0.2) ? 1 : 0).onExecutor(executorId);
            Program.Curse curse = world.chance(0.05) ? Program.Curse.KILLS_ITS_EXECUTOR : Program.Curse.NONE;
            Stage stage = nextStage(world.between(1, 2)).withNeeds(needs);
            submitWithOptions(JobSpec.of(define(stage, 100, curse, randomNanos(), Wait.NONE)));
        }
    }

    private void close(Stage actor) {
        if (actors.remove(actor)) {
            cluster.referee.residents.releasing(actor);
            cluster.driver.run(scheduler -> scheduler.release(actor));
        }
    }

    /** Closes the actors that are left. Each whose executor has gone must have been told so. */
    void closeActors() {
        for (Stage actor : List.copyOf(actors)) {
            String executorId = cluster.referee.residents.executorOf(actor);
            if (executorId != null
                    && cluster.driver.scheduler.linkOf(executorId).isEmpty()) {
                Referee.check(
                        world.runUntil(() -> cluster.referee.residents.wasEvicted(actor), 10 * World.SECONDS),
                        "a resident was lost unannounced");
            }
            close(actor);
        }
    }

    /** Adds a value that is made from some of these, and may take or close one. An empty output is a small value. */
    private void growGraph(List<Stage> values) {
        List<Stage.Input> inputs = new ArrayList<>();
        for (int count = values.isEmpty() ? 0 : world.between(0, 3); count > 0; count--) {
            inputs.add(Stage.Input.oneToOne(world.pick(values), 0));
        }
        Stage stage = Program.valueStageFor(cluster.programs.size()).withInputs(inputs);
        stage = inputs.isEmpty() ? stage : stage.withFirstInputBytes(world.duration(1, 100 << 20));
        Program.Curse curse = world.chance(0.02) ? Program.Curse.THROWS : Program.Curse.NONE;
        retain(define(stage, world.pick(List.of(0, 0, 50, 100)), curse, randomNanos(), Wait.NONE));
        values.add(stage);
        submitWithOptions(JobSpec.of(stage));
        if (world.chance(0.3)) {
            submitWithOptions(JobSpec.of(world.pick(values)).sealing());
        }
        Stage closed = world.pick(values);
        if (world.chance(0.4) && values.remove(closed) && retained.contains(closed)) {
            release(closed);
        }
    }

    /** Jobs that have the same code and come close together. Most are tiny, so the scheduler takes all for that. */
    private void submitBurst(int partitions) {
        long codeId = world.nonce();
        boolean withArguments = world.chance(0.3);
        for (int jobs = world.between(2, 30); jobs > 0; jobs--) {
            world.after(world.duration(100 * World.MICROS, 30 * World.MILLIS), () -> {
                long meanNanos =
                        world.duration(World.MICROS, world.chance(0.1) ? 100 * World.MILLIS : 20 * World.MICROS);
                Stage stage = nextStage(partitions).withCodeId(codeId);
                stage = withArguments && world.chance(0.2) ? addArguments(stage) : stage;
                cluster.submit(JobSpec.of(define(stage, 100, Program.Curse.NONE, meanNanos, Wait.NONE)));
            });
        }
    }

    /** Tasks that wait for each other or for another job. They take no slot, so nothing excuses a deadlock. */
    private void submitWaiting() {
        int partitions = world.between(1, 4);
        Wait wait = world.chance(0.4) ? Wait.forEachOther(world, partitions) : waitForNewJob();
        List<Stage.Input> inputs = readable.isEmpty() || world.chance(0.7)
                ? List.of()
                : List.of(Stage.Input.allToAll(world.pick(readable)));
        Stage stage = nextStage(partitions).withInputs(inputs).withNeeds(Needs.ONE_CORE.withCores(0));
        submitWithOptions(JobSpec.of(define(stage, 100, Program.Curse.NONE, randomNanos(), wait)));
    }

    /** The job is submitted now, or by the first task that comes to wait for it. */
    private Wait waitForNewJob() {
        JobSpec awaited = JobSpec.of(randomLastStage());
        List<Long> submitted = new ArrayList<>();
        if (world.chance(0.3)) {
            submitted.add(submitWithOptions(awaited));
        }
        return Wait.forJob(cluster.referee, () -> {
            if (submitted.isEmpty()) {
                submitted.add(submitWithOptions(awaited));
            }
            return submitted.get(0);
        });
    }

    /** Its members wait for each other, and it has few tries to spare. */
    private void submitGang() {
        int members = world.between(2, 4);
        Stage stage = nextStage(members).withNeeds(Needs.ONE_CORE.asGang());
        define(stage, 100, Program.Curse.NONE, randomNanos(), Wait.forEachOther(world, members));
        cluster.submit(JobSpec.of(stage).withRetries(randomRetries().withTries(world.between(1, 2))));
    }

    /** Tasks that wait for subtasks, which may have some of their own. */
    private void submitRecursion() {
        Stage stage = define(nextStage(world.between(1, 3)), 100, Program.Curse.NONE, randomNanos(), Wait.NONE);
        cluster.subtasks.addParent(stage, world.between(1, 3));
        submitWithOptions(JobSpec.of(stage));
    }

    /** Tasks that only their time limit ends. */
    private void submitEndless() {
        Stage stage = define(nextStage(world.between(1, 3)), 100, Program.Curse.NONE, randomNanos(), Wait.FOR_EVER);
        cluster.submit(JobSpec.of(stage).withRetries(randomRetries().withAttemptTimeout(randomTime())));
    }

    /** Several jobs, within that time, that end with one retained stage. */
    private void submitOnOneStage(long nanos) {
        Stage stage = randomLastStage();
        retain(stage);
        readable.add(stage);
        for (int jobs = world.between(2, 5); jobs > 0; jobs--) {
            world.after(world.duration(nanos / 1_000, nanos), () -> submitSomeOf(stage, 0.4));
        }
    }

    private void submitRandom() {
        submitSomeOf(randomLastStage(), 0.15);
        if (!retained.isEmpty() && world.chance(0.2)) {
            release(world.pick(retained));
        }
    }

    private Stage randomLastStage() {
        List<Stage> pool = new ArrayList<>();
        if (!readable.isEmpty() && world.chance(0.6)) {
            pool.add(world.pick(retained.isEmpty() ? readable : retained));
            pool.add(world.pick(readable));
        }
        for (int stages = world.between(0, 4); stages > 0; stages--) {
            Stage stage = randomStage(pool, world.pick(List.of(0, 0, 0, 0, 20, 50, 100)));
            pool.add(stage);
            readable.add(stage);
            if (world.chance(0.25)) {
                retain(stage);
            }
        }
        return !pool.isEmpty() && world.chance(0.15) ? world.pick(pool) : randomStage(pool, 100);
    }

    private void submitSomeOf(Stage last, double chanceOfFewer) {
        JobSpec spec = JobSpec.of(last);
        submitWithOptions(
                world.chance(chanceOfFewer) ? spec.firstPartitions(world.between(0, last.partitions())) : spec);
    }

    /** Returns the job's id. */
    private long submitWithOptions(JobSpec plain) {
        JobSpec spec = plain.withWeight(world.between(1, 3)).withRetries(randomRetries());
        spec = world.chance(0.3) ? spec.withPriority(world.between(-1, 1)) : spec;
        spec = world.chance(0.4)
                ? spec.withGroup(new JobGroup("group " + world.between(1, 2), world.between(1, 3)))
                : spec;
        spec = world.chance(0.3) ? spec.withSpeculation() : spec;
        spec = world.chance(0.03) ? spec.sealing() : spec;
        spec = world.chance(0.05) ? spec.withDeadline(Duration.ofMillis(world.between(1, 1_000))) : spec;
        long id = cluster.submit(spec);
        if (world.chance(0.15)) {
            cluster.driver.after(world.duration(1, World.SECONDS), scheduler -> {
                cluster.referee.cancelling(id);
                if (world.chance(0.5)) {
                    scheduler.cancel(id);
                } else {
                    scheduler.cancelGently(id);
                    // What runs on may be waiting for something that now never comes.
                    cluster.driver.after(world.duration(1, 10 * World.SECONDS), later -> later.cancel(id));
                }
            });
        }
        return id;
    }

    private RetryOptions randomRetries() {
        RetryOptions options = RetryOptions.DEFAULTS;
        options = world.chance(0.2) ? options.withTries(world.between(1, 6)) : options;
        options = world.chance(0.2) ? options.withBackoff(randomTime()) : options;
        return world.chance(0.15) ? options.withAttemptTimeout(randomTime()) : options;
    }

    private Duration randomTime() {
        return Duration.ofNanos(world.duration(10 * World.MILLIS, 500 * World.MILLIS));
    }

    /** A plain shuffle, which nothing excuses from succeeding on a healthy cluster. */
    void submitHealthy() {
        Stage map = define(nextStage(world.between(1, 6)), 0, Program.Curse.NONE, randomNanos(), Wait.NONE);
        Stage reduce = nextStage(2).withInputs(List.of(Stage.Input.allToAll(map)));
        cluster.submit(JobSpec.of(define(reduce, 100, Program.Curse.NONE, randomNanos(), Wait.NONE)));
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

    private Stage randomStage(List<Stage> earlier, int percentEmpty) {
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
        needs = world.chance(0.03) ? needs.withLabel(Program.ZONE, "odd") : needs;
        Program.Curse curse = world.chance(0.06) ? world.pick(List.of(Program.Curse.values())) : Program.Curse.NONE;
        needs = curse == Program.Curse.NEEDS_WHAT_NO_EXECUTOR_HAS ? needs.withLabel(Program.ZONE, "none") : needs;
        Stage stage = nextStage(partitions).withInputs(inputs).withNeeds(needs);
        stage = needs.cores() > 0 && world.chance(0.03) ? addArguments(stage) : stage;
        stage = world.chance(0.1) ? addHosts(stage) : stage;
        cluster.subtasks.addParent(stage, partitions <= 6 && world.chance(0.04) ? 1 : 0);
        return define(stage, percentEmpty, curse, randomNanos(), Wait.NONE);
    }

    /** A simulated executor's host is its id. Some of these will never exist, and some are named twice. */
    private Stage addHosts(Stage stage) {
        List<List<String>> hosts = new ArrayList<>();
        while (hosts.size() < stage.partitions()) {
            hosts.add(Stream.generate(() -> Integer.toString(world.between(1, 6)))
                    .limit(world.between(0, 3))
                    .toList());
        }
        return stage.withPreferredHosts(hosts);
    }

    private Stage addArguments(Stage stage) {
        byte[] argument = new byte[(int) world.duration(Pacing.QUEUE_BYTES / 64, Pacing.QUEUE_BYTES)];
        return stage.withArguments(partition -> argument);
    }

    private long randomNanos() {
        return world.duration(10 * World.MICROS, 100 * World.MILLIS);
    }

    /** A stage that {@link #define} must be given before any other. */
    private Stage nextStage(int partitions) {
        return Program.stageFor(cluster.programs.size(), partitions);
    }

    private Stage define(Stage stage, int percentEmpty, Program.Curse curse, long meanNanos, Wait wait) {
        cluster.programs.add(new Program(
                Program.numberIn(stage.payload()),
                stage,
                world.chance(0.6),
                percentEmpty,
                world.pick(List.of(0, 0, 50, 100)),
                meanNanos,
                curse,
                world.between(0, Math.max(0, stage.partitions() - 1)),
                wait));
        return stage;
    }
}
