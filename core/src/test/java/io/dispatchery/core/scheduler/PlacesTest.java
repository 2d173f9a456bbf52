package io.dispatchery.core.scheduler;

import static io.dispatchery.core.scheduler.Script.USUAL;
import static io.dispatchery.core.scheduler.Script.stage;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.backend.ExecutorProfile;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Needs;
import io.dispatchery.api.job.Stage;
import io.dispatchery.core.protocol.Message.LaunchTask;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Jobs that need different executors take turns at the places of a cluster, and outlast the outages of its host. */
class PlacesTest {
    private static final ExecutorProfile A = USUAL.withLabel("type", "a");
    private static final ExecutorProfile B = USUAL.withLabel("type", "b");

    private final List<Script.Executor> executors = new ArrayList<>();
    private Script script;

    private void start(int least, int most) {
        script = new Script(Map.of(
                "executors", Integer.toString(least),
                "executors.max", Integer.toString(most),
                "executor.idle.timeout", "20s",
                "executor.drain.timeout", "2s",
                "executor.start.failures", "2",
                "placement.timeout", "5s"));
        script.backend = tasks -> {
            String type = tasks.needs().labels().get("type");
            return type == null ? USUAL : USUAL.withLabel("type", type);
        };
    }

    private static Stage tasks(int count, String type) {
        return stage(count).withNeeds(Needs.ONE_CORE.withLabel("type", type));
    }

    private static Stage gang(int size, String type) {
        return stage(size).withNeeds(Needs.ONE_CORE.withLabel("type", type).asGang());
    }

    private Script.Job submitUrgent(Stage stage) {
        return script.submit(JobSpec.of(stage).withPriority(10));
    }

    /** Each second, all executors that were asked for come, and all attempts end. */
    private void run(int seconds) {
        for (int second = 0; second < seconds; second++) {
            for (Script.Executor executor : executors) {
                List<LaunchTask> launches = executor.launches();
                if (!launches.isEmpty()) {
                    executor.succeed(launches, ofSeconds(1));
                }
            }
            hang(1);
        }
    }

    /** Executors come, but no attempt ends. */
    private void hang(int seconds) {
        for (int second = 0; second < seconds; second++) {
            script.pass(ofSeconds(1));
            while (script.isAsking()) {
                executors.add(script.register());
            }
        }
    }

    private int refuseFor(int seconds, String reason) {
        int refusals = 0;
        for (int tick = 0; tick < 10 * seconds; tick++) {
            script.tick();
            for (; script.isAsking(); refusals++) {
                script.failStart(reason);
            }
        }
        return refusals;
    }

    @Test
    void jobOutlastsAnOutageOfItsProfile() {
        start(0, 3);
        Script.Job job = script.submit(tasks(1, "a"));
        assertThat(refuseFor(3, "no capacity")).isBetween(3, 6);
        run(4);
        assertThat(job.result).isNotNull();
    }

    @Test
    void longOutageFailsJobsWithItsLatestReasonAndEndsForTheNext() {
        start(0, 3);
        Script.Job first = script.submit(tasks(1, "a"));
        refuseFor(3, "no capacity");
        refuseFor(1, "no quota");
        Script.Job second = script.submit(tasks(1, "a"));
        refuseFor(2, "no quota");
        run(4);
        assertThat(first.failure).contains("the last: no quota", "placement.timeout");
        assertThat(second.result).isNotNull();
    }

    @Test
    void backendThatCannotAnswerIsQuotedAndAskedAgain() {
        start(0, 3);
        script.backend = tasks -> {
            throw new IllegalStateException("token expired");
        };
        Script.Job first = script.submit(tasks(1, "a"));
        hang(4);
        Script.Job second = script.submit(tasks(1, "a"));
        hang(2);
        script.backend = tasks -> A;
        run(4);
        assertThat(first.failure).contains("token expired");
        assertThat(second.result).isNotNull();
    }

    @Test
    void outageOfUsualExecutorsFailsOnlyTheJobsThatWaitForThem() {
        for (int least = 0; least < 2; least++) {
            start(least, 3);
            executors.clear();
            Script.Job during = script.submit(stage(1));
            refuseFor(1, "the end of its log");
            assertThat(during.failure).contains("in a row failed to start; the last: the end of its log");
            assertThat(script.scheduler.refusal().isPresent()).isEqualTo(least > 0);
            List<Script.Job> later = List.of(script.submit(stage(1)), script.submit(tasks(1, "a")));
            run(4);
            assertThat(later).allMatch(job -> job.result != null);
        }
    }

    @Test
    void gangsThatDoNotFitTogetherRunOneAfterTheOther() {
        start(0, 4);
        Script.Job first = script.submit(gang(3, "a"));
        Script.Job second = script.submit(gang(3, "b"));
        run(2);
        assertThat(first.result).isNotNull();
        run(3);
        assertThat(second.result).isNotNull();
        assertThat(executors).hasSize(6);
    }

    @Test
    void gangThatCanNeverFitStartsAndEvictsNothing() {
        start(0, 4);
        script.submit(tasks(1, "a"));
        run(2);
        List<Script.Job> gangs =
                List.of(script.submit(gang(9, "b")), script.submit(stage(5).withNeeds(Needs.ONE_CORE.asGang())));
        run(7);
        assertThat(script.started).containsOnlyKeys("1");
        gangs.forEach(job -> assertThat(job.failure).contains("executors.max is 4, which is too few"));
    }

    @Test
    void smallExecutorsMakeWayForOneThatHoldsAWholeGang() {
        start(0, 1);
        script.backend = tasks -> USUAL.withCores(tasks.together());
        script.submit(stage(1));
        run(2);
        Script.Job job = script.submit(stage(4).withNeeds(Needs.ONE_CORE.asGang()));
        run(4);
        assertThat(job.result).isNotNull();
        assertThat(script.started.values()).containsExactly(USUAL.withCores(4));
    }

    @Test
    void urgentJobGetsAPlaceFromAStreamAndGivesItBack() {
        start(0, 2);
        Script.Job stream = script.submit(tasks(40, "a"));
        run(4);
        Script.Job urgent = submitUrgent(tasks(3, "b"));
        run(8);
        assertThat(urgent.result).isNotNull();
        run(30);
        assertThat(stream.result).isNotNull();
        assertThat(executors).hasSize(4);
        assertThat(script.log).isEmpty();
    }

    @Test
    void laterJobWaitsForAsLongAsAnEarlierOneMovesOn() {
        start(0, 1);
        script.submit(tasks(20, "a"));
        Script.Job later = script.submit(tasks(1, "b"));
        run(25);
        assertThat(later.result).isNotNull();
        assertThat(executors).hasSize(2);
    }

    @Test
    void executorWhoseTaskNeverEndsKeepsItsPlaceAndServesAgain() {
        start(0, 1);
        Script.Job parent = script.submit(tasks(2, "a"));
        hang(1);
        Script.Job child = submitUrgent(tasks(1, "b"));
        hang(7);
        assertThat(child.failure).contains("executors.max is 1, and other work holds");
        run(3);
        assertThat(parent.result).isNotNull();
        assertThat(executors).hasSize(1);
    }

    @Test
    void requestOfALaterJobIsWithdrawn() {
        for (Stage later : List.of(stage(1), tasks(1, "a"))) {
            start(0, 1);
            script.submit(later);
            script.pass(ofSeconds(1));
            submitUrgent(tasks(1, "b"));
            script.pass(ofSeconds(2));
            assertThat(script.started).isEqualTo(Map.of("2", B));
        }
    }

    @Test
    void requestOfAnEarlierJobKeepsItsPlace() {
        start(0, 1);
        script.submit(tasks(1, "a"));
        Script.Job later = script.submit(stage(1));
        script.pass(ofSeconds(7));
        assertThat(script.started).isEqualTo(Map.of("1", A));
        assertThat(later.failure).contains("executors.max is 1");
    }

    @Test
    void profileThatKeepsFailingLetsALaterJobsExecutorCome() {
        start(0, 1);
        script.submit(tasks(1, "a"));
        script.tick();
        script.failStart("no capacity");
        script.submit(tasks(1, "b"));
        script.pass(ofSeconds(1));
        script.failStart("no capacity");
        script.pass(ofSeconds(4));
        assertThat(script.started).isEqualTo(Map.of("3", B));
    }

    @Test
    void specialExecutorsCountTowardAFixedSizeUntilTheyAreIdle() {
        start(0, 3);
        Script.Job job = script.submit(tasks(40, "a"));
        run(4);
        script.turn(() -> script.scheduler.resize(3, 3));
        run(15);
        assertThat(job.result).isNotNull();
        assertThat(script.started.values()).containsExactly(A, A, A);
        run(22);
        assertThat(script.started.values()).containsExactly(null, null, null);
    }

    @Test
    void smallerClusterKeepsAnExecutorForEachWaitingJob() {
        start(0, 3);
        script.submit(tasks(40, "a"));
        script.submit(tasks(40, "b"));
        run(4);
        script.turn(() -> script.scheduler.resize(2, 2));
        run(4);
        assertThat(script.started.values()).containsExactlyInAnyOrder(A, B);
    }

    @Test
    void fixedClusterSaysWhyItStartsNothing() {
        start(1, 0);
        Script.Job job = script.submit(tasks(1, "a"));
        run(8);
        assertThat(job.failure).contains("fixed size", "executors.max");
    }

    @Test
    void executorThatIsEndedByCloseDidNotFailToStart() {
        start(1, 1);
        script.turn(() -> script.scheduler.stopDriver("closed"));
        script.failStart("status 137");
        assertThat(script.log).isEmpty();
    }
}
