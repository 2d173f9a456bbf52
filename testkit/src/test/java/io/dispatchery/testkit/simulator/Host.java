package io.dispatchery.testkit.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.job.JobResult;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Needs;
import io.dispatchery.api.job.Stage;
import io.dispatchery.core.code.Code;
import io.dispatchery.core.scheduler.environment.JobFailure;
import io.dispatchery.core.scheduler.environment.JobObserver;
import java.util.List;
import java.util.Map;

/** A program on a simulated cluster without faults. It counts accumulator updates at once. */
final class Host implements JobObserver {
    private static final long TASK_NANOS = 20 * World.MILLIS;

    final World world = new World(1);
    final Cluster cluster;

    private int submitted;
    private int succeeded;
    private int failed;
    private int cancelled;

    Host(int executors) {
        this(Map.of("executors", Integer.toString(executors)));
    }

    /** Starts executors of two cores each, and waits for them to register. */
    Host(Map<String, String> settings) {
        world.faulty = false;
        cluster = new Cluster(world, Scenario.plain(settings, 2, true));
        world.runFor(World.SECONDS);
    }

    Stage stage(int partitions, Stage.Input... inputs) {
        return stage(partitions, Needs.ONE_CORE, List.of(inputs));
    }

    Stage stage(int partitions, Needs needs, List<Stage.Input> inputs) {
        int number = cluster.programs.size();
        Stage stage = Program.stageFor(number, partitions).withNeeds(needs).withInputs(inputs);
        cluster.programs.add(Program.plain(number, stage, TASK_NANOS));
        return stage;
    }

    /** Its tasks take their slots, and never end. */
    Stage endlessStage(int partitions) {
        int number = cluster.programs.size();
        Stage stage = Program.stageFor(number, partitions);
        cluster.programs.add(new Program(number, stage, true, 0, 0, TASK_NANOS, Program.Curse.NONE, 0, Wait.FOR_EVER));
        return stage;
    }

    Stage retain(Stage stage) {
        cluster.driver.run(scheduler -> scheduler.retain(stage, Code.SYSTEM));
        return stage;
    }

    void release(Stage stage) {
        cluster.driver.run(scheduler -> scheduler.release(stage));
    }

    void submit(Stage last) {
        submit(JobSpec.of(last));
    }

    /** Ids count from zero. Most jobs get a turn of their own, and they come far faster than they can run. */
    void submit(JobSpec plain) {
        long id = submitted++;
        JobSpec job = plain.withProperties(Cluster.propertiesOf(id));
        cluster.driver.run(scheduler -> scheduler.submit(id, job, Code.SYSTEM, this));
        world.runFor(100 * World.MICROS);
    }

    void cancel(long jobId) {
        cluster.driver.run(scheduler -> scheduler.cancel(jobId));
        world.runFor(100 * World.MICROS);
    }

    void awaitSuccess() {
        awaitEnds(0, 0);
    }

    /** Waits until all jobs have ended. Those that are not counted here must have succeeded. */
    void awaitEnds(int failures, int cancellations) {
        world.runUntil(() -> succeeded + failed + cancelled == submitted, 10_000 * World.SECONDS);
        assertThat(List.of(succeeded, failed, cancelled))
                .containsExactly(submitted - failures - cancellations, failures, cancellations);
    }

    @Override
    public void succeeded(JobResult result) {
        succeeded++;
        cluster.driver.after(0, scheduler -> scheduler.acknowledge(result.updates()));
    }

    @Override
    public void failed(JobFailure failure) {
        failed++;
    }

    @Override
    public void cancelled() {
        cancelled++;
    }
}
