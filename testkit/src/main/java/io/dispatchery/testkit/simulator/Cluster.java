package io.dispatchery.testkit.simulator;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.backend.ExecutorProfile;
import io.dispatchery.api.backend.ExitCause;
import io.dispatchery.api.backend.WaitingTasks;
import io.dispatchery.api.block.BlockId;
import io.dispatchery.api.job.ExecutorInfo;
import io.dispatchery.api.job.JobResult;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.settings.StandardSettings;
import io.dispatchery.core.code.Code;
import io.dispatchery.core.scheduler.environment.JobObserver;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The simulated machines, and the cluster manager that starts executors on them: slowly, or not at all. */
final class Cluster {
    final List<Program> programs = new ArrayList<>();
    final Map<String, SimulatedExecutor> executors = new LinkedHashMap<>();
    final Map<BlockId, Output> sharedBlocks = new LinkedHashMap<>();
    final SimulatedDriver driver;
    final Referee referee;
    final Subtasks subtasks;
    private final Profiles profiles;

    private final World world;
    private final Scenario scenario;
    private final Set<String> withdrawn = new HashSet<>();
    private long nextJobId;
    private boolean elastic;
    private long outageUntil;
    private boolean outageHitsUsual;

    /** Until then, executors cannot reach each other. */
    long isolatedUntil;

    /** While true, executors meet their end as the scenario's {@link Lifespan} says. */
    boolean mortal = true;

    Cluster(World world, Scenario scenario) {
        this.world = world;
        this.scenario = scenario;
        this.elastic = scenario.settings().get(StandardSettings.EXECUTORS)
                < scenario.settings().get(StandardSettings.MAX_EXECUTORS);
        this.profiles = new Profiles(world, scenario);
        this.subtasks = new Subtasks(world, this);
        this.referee = new Referee(world, scenario, programs, this::registered, this::hasResidents);
        this.driver = new SimulatedDriver(world, scenario, this);
    }

    private List<ExecutorInfo> registered() {
        return driver.scheduler.cluster().executors().stream()
                .map(info -> requireNonNull(executors.get(info.id())).besideResidents(info))
                .toList();
    }

    private boolean hasResidents() {
        return registered().stream()
                .anyMatch(info -> requireNonNull(executors.get(info.id())).hasResidents());
    }

    List<SimulatedExecutor> alive() {
        return executors.values().stream()
                .filter(executor -> !executor.node.isDead())
                .toList();
    }

    /** Returns the job's id. */
    long submit(JobSpec plain) {
        long id = nextJobId++;
        JobSpec job = plain.withProperties(propertiesOf(id));
        JobObserver observer = referee.submitted(id, job, this::countSoon);
        driver.run(scheduler -> scheduler.submit(id, job, Code.SYSTEM, observer));
        return id;
    }

    static Map<String, String> propertiesOf(long jobId) {
        return Map.of("job", Long.toString(jobId));
    }

    /** A host counts an answer's updates when its caller takes the answer: soon, late, or never. */
    private void countSoon(JobResult result) {
        if (scenario.judged() && !result.updates().isEmpty() && world.chance(0.8)) {
            driver.after(world.duration(World.MICROS, World.SECONDS), scheduler -> {
                referee.answers.count(result.updates());
                scheduler.acknowledge(result.updates());
            });
        }
    }

    void awaitJobs(long nanos) {
        Set<Long> unfinished = referee.unfinished();
        if (!world.runUntil(unfinished::isEmpty, nanos)) {
            throw new AssertionError("a job hangs: "
                    + driver.scheduler.explain(unfinished.iterator().next()));
        }
    }

    void askForProfile(WaitingTasks tasks) {
        Referee.check(tasks.needs().executorId() == null, "an executor was sought for a pinned stage");
        long delay = world.duration(World.MICROS, 300 * World.MILLIS);
        if (world.fault(0.02)) {
            driver.after(delay, scheduler -> scheduler.profileNotOffered(tasks, "no catalogue"));
            return;
        }
        ExecutorProfile offer = profiles.offer(tasks);
        if (profiles.canServe(tasks.needs())) {
            referee.errors.promised(tasks.needs());
        }
        driver.after(delay, scheduler -> scheduler.profileOffered(tasks, offer, offer.equals(profiles.usual)));
    }

    void resize(int least, int most) {
        elastic = least < most;
        referee.resized(most);
        driver.run(scheduler -> scheduler.resize(least, most));
    }

    /** For this long the host refuses special executors, and perhaps usual ones, which only an elastic cluster outlives. */
    void beginOutage(long nanos) {
        outageUntil = world.now() + nanos;
        outageHitsUsual = world.chance(0.5);
    }

    void start(String id, @Nullable ExecutorProfile profile) {
        Profiles.Conduct conduct = profiles.conductFor(profile);
        boolean out = world.now() < outageUntil && (profile != null || (outageHitsUsual && elastic));
        referee.errors.requested(id, world.now());
        driver.after(0, scheduler -> scheduler.executorQueued(id, "queued"));
        world.after(world.duration(World.MILLIS, 200 * World.MILLIS), () -> {
            if (out) {
                reportExit(id, ExitCause.failed(Errors.OUTAGE));
            } else if (conduct == Profiles.Conduct.REFUSES || world.fault(0.05)) {
                reportExit(id, ExitCause.failed("refused"));
            } else if (world.fault(0.05)) {
                reportExit(id, ExitCause.preempted("at a quota"));
            } else if (!withdrawn.contains(id)) {
                driver.run(scheduler -> scheduler.executorRunning(id));
                executors.put(
                        id,
                        new SimulatedExecutor(
                                id,
                                conduct == Profiles.Conduct.KEEPS_ITS_WORD ? profile : null,
                                world,
                                scenario,
                                this));
            }
        });
    }

    void stop(String id) {
        withdrawn.add(id);
        referee.errors.stopped(id, world.now());
        SimulatedExecutor executor = executors.get(id);
        if (executor != null) {
            world.after(
                    world.duration(World.MICROS, 500 * World.MILLIS), () -> executor.die(ExitCause.failed("stopped")));
        }
    }

    /** The report may overtake the end of the connection, and may come twice. */
    void reportExit(String id, ExitCause cause) {
        for (int reports = world.between(1, 2); reports > 0; reports--) {
            driver.after(world.duration(World.MICROS, 200 * World.MILLIS), scheduler -> {
                referee.errors.fateOf(id).explained(referee.turn());
                scheduler.executorExited(id, cause);
            });
        }
    }
}
