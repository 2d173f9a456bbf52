package io.dispatchery.core.scheduler;

import static io.dispatchery.core.scheduler.Script.stage;
import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Needs;
import io.dispatchery.api.job.Stage;
import io.dispatchery.api.policy.SchedulingPolicy;
import io.dispatchery.core.protocol.Message.LaunchTask;
import io.dispatchery.core.protocol.Message.Suspension;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Attempts that give up their cores, and the jobs that they wait for. */
class SuspensionTest {
    private final Script script =
            new Script(Map.of("executors", "1"), 1L << 30, false, SchedulingPolicy.Share::fairRank);

    private void suspend(Script.Executor executor, LaunchTask attempt, boolean suspended) {
        script.turn(() -> script.scheduler.receive(executor, new Suspension(attempt.firstAttemptId(), suspended)));
    }

    private long childOf(LaunchTask parent) {
        return script.submit(JobSpec.of(stage(1)).withParent(parent.jobId())).id;
    }

    @Test
    void coresAreFreeUntilTheAttemptWantsThemBack() {
        Script.Executor executor = script.register(1);
        script.submit(stage(3));
        LaunchTask first = executor.launch();

        suspend(executor, first, true);
        LaunchTask second = executor.launch();
        suspend(executor, first, false);
        executor.write(List.of(second));
        assertThat(executor.launches()).isEmpty();

        executor.write(List.of(first));
        assertThat(executor.launch().firstPartition()).isEqualTo(2);
    }

    @Test
    void namedResourcesStayHeldAndAGangThatWantsThemLetsChildrenPass() {
        Script.Executor executor = script.register(Script.USUAL.withResource("gpu", List.of("0")), false);
        Needs gpu = Needs.ONE_CORE.withResource("gpu", 1);
        script.submit(stage(1).withNeeds(gpu));
        LaunchTask parent = executor.launch();
        script.submit(JobSpec.of(stage(1).withNeeds(gpu.asGang())).withPriority(1));

        suspend(executor, parent, true);
        assertThat(executor.launches()).isEmpty();
        long child = childOf(parent);

        assertThat(executor.launch().jobId()).isEqualTo(child);
    }

    @Test
    void deeperJobsGoFirstAndALaterJobStartsOnlyAfterThem() {
        Script.Executor executor = script.register(1);
        script.submit(stage(2));
        LaunchTask root = executor.launch();
        long later = script.submit(stage(1)).id;
        long left = childOf(root);
        long right = childOf(root);
        suspend(executor, root, true);
        LaunchTask parent = executor.launch();
        long leaf = childOf(parent);
        suspend(executor, parent, true);

        List<Long> order = new ArrayList<>(List.of(parent.jobId()));
        for (int i = 0; i < 3; i++) {
            LaunchTask next = executor.launch();
            order.add(next.jobId());
            executor.write(i == 0 ? List.of(next, parent) : List.of(next));
            script.moment();
        }

        assertThat(order).containsExactly(left, leaf, right, later);
    }

    @Test
    void childGoesBeforeTheOtherTasksOfItsParentWhateverItNeeds() {
        Script.Executor executor = script.register(Script.USUAL.withLabel("zone", "a"), false);
        script.submit(stage(2));
        LaunchTask parent = executor.launch();
        Stage labelled = stage(1).withNeeds(Needs.ONE_CORE.withLabel("zone", "a"));
        long child = script.submit(JobSpec.of(labelled).withParent(parent.jobId())).id;

        suspend(executor, parent, true);

        assertThat(executor.launch().jobId()).isEqualTo(child);
    }

    @Test
    void nestedJobsCountTowardTheShareOfTheirRoot() {
        Script.Executor executor = script.register(2);
        script.submit(stage(1));
        LaunchTask root = executor.launch();
        for (int i = 0; i < 10; i++) {
            childOf(root);
        }
        executor.launch();
        long other = script.submit(stage(10)).id;

        suspend(executor, root, true);

        assertThat(executor.launch().jobId()).isEqualTo(other);
    }

    @Test
    void nestedJobRunsAfterItsRootHasEnded() {
        Script.Executor executor = script.register(1);
        script.submit(stage(1));
        LaunchTask root = executor.launch();
        long child = childOf(root);

        executor.write(List.of(root));

        assertThat(executor.launch().jobId()).isEqualTo(child);
    }

    @Test
    void followerHearsOnceOfAnEndAKillOrALoss() {
        Script.Executor executor = script.register(3);
        List<Long> ended = new ArrayList<>();
        List<LaunchTask> attempts = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            long id = script.submit(JobSpec.of(stage(1)).withPriority(7)).id;
            attempts.add(executor.launch());
            assertThat(script.scheduler
                            .follow(executor.id, attempts.get(i).firstAttemptId(), () -> ended.add(id))
                            .orElseThrow()
                            .priority())
                    .isEqualTo(7);
            suspend(executor, attempts.get(i), true);
        }

        executor.fail(attempts.get(0));
        script.turn(() -> script.scheduler.cancel(1));
        assertThat(ended).containsExactly(0L, 1L);
        assertThat(script.scheduler.follow(executor.id, attempts.get(1).firstAttemptId(), () -> ended.add(-1L)))
                .isEmpty();
        executor.crash();

        assertThat(ended).containsExactly(0L, 1L, 2L);
    }
}
