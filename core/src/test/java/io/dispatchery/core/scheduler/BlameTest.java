package io.dispatchery.core.scheduler;

import static io.dispatchery.core.scheduler.Script.stage;
import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.backend.ExitCause;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Needs;
import io.dispatchery.api.job.RetryOptions;
import io.dispatchery.api.job.Stage;
import io.dispatchery.core.protocol.Ending;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Orders of events that are too rare for the simulator to meet in a short run. */
class BlameTest {
    @Test
    void gangThatKillsItsExecutorBesideOtherJobsIsFoundOut() {
        Script script = new Script(Map.of("executors", "1", "task.failures", "2"));
        Script.Job gang = script.submit(stage(1).withNeeds(Needs.ONE_CORE.asGang()));
        List<Script.Job> others = new ArrayList<>();

        for (int death = 0; death < 4; death++) {
            Script.Executor executor = script.register(4);
            others.add(script.submit(stage(1)));
            assertThat(executor.launches()).hasSize(death < 2 ? 2 + death : 1);
            script.turn(() -> script.scheduler.executorExited(executor.id, ExitCause.failed("it crashed")));
        }

        assertThat(gang.failure).contains("its executor died while it ran alone");
        assertThat(others).allMatch(job -> job.failure == null);
    }

    @Test
    void preemptionThatIsExplainedLateCostsNoRecomputation() {
        Script script = new Script(Map.of("executors", "1", "task.recomputations", "1"));
        // No executor can run the reader at first, so those that go away hold no attempt.
        Stage reader =
                stage(1).withInputs(List.of(Stage.Input.allToAll(stage(1)))).withNeeds(Needs.ONE_CORE.withCores(2));
        Script.Job job = script.submit(reader);
        List<Script.Executor> gone = new ArrayList<>();

        for (int loss = 0; loss < 3; loss++) {
            Script.Executor executor = script.register(1);
            writeBlock(executor);
            executor.disconnect();
            gone.add(executor);
        }
        for (Script.Executor executor : gone) {
            script.turn(() -> script.scheduler.executorExited(executor.id, ExitCause.preempted("it was taken back")));
        }
        Script.Executor last = script.register(2);
        writeBlock(last);
        last.succeed(last.launches(), Duration.ofSeconds(1));

        assertThat(job.failure).isNull();
        assertThat(job.result).isNotNull();
    }

    @Test
    void lossThatIsExplainedAfterItsJobHasEndedCostsTheNextJobNothing() {
        Script script = new Script(Map.of("executors", "1", "task.preemptions", "1"));
        Stage cache = stage(1);
        script.retain(cache);
        Script.Job first = script.submit(cache);
        Script.Executor executor = script.register(1);
        executor.disconnect();
        script.turn(() -> script.scheduler.cancel(first.id));

        Script.Job next = script.submit(cache);
        executor.preempt();
        writeBlock(script.register(1));

        assertThat(next.failure).isNull();
        assertThat(next.result).isNotNull();
    }

    @Test
    void suspectsDeathThatIsExplainedAfterItsJobHasEndedCostsTheNextJobNoTry() {
        Script script = new Script(Map.of("executors", "1", "task.failures", "1"));
        Stage cache = stage(1);
        Script.Job first = script.submit(cache);
        script.register(1).crash();
        Script.Executor executor = script.register(1);
        executor.disconnect();
        Script.Job next = script.submit(cache);
        script.turn(() -> script.scheduler.cancel(first.id));

        executor.crash();
        writeBlock(script.register(1));

        assertThat(next.failure).isNull();
        assertThat(next.result).isNotNull();
    }

    @Test
    void lossThatIsExplainedLateDoesNotEndALaterBackOff() {
        Script script = new Script(Map.of("executors", "1"));
        script.submit(JobSpec.of(stage(1)).withRetries(RetryOptions.DEFAULTS.withBackoff(Duration.ofSeconds(2))));
        Script.Executor lost = script.register(1);
        lost.disconnect();
        Script.Executor executor = script.register(1);
        executor.fail(executor.launch());

        lost.preempt();
        script.pass(Duration.ofSeconds(2));
        assertThat(executor.launches()).isEmpty();

        script.tick();
        assertThat(executor.launches()).hasSize(1);
    }

    @Test
    void replacedExecutorsDoNotKeepAJobThatNoneCanRunWaiting() {
        Script script = new Script(Map.of("executors", "1", "placement.timeout", "3s"));
        Script.Job job = script.submit(stage(1).withNeeds(Needs.ONE_CORE.withCores(2)));

        for (int executors = 0; executors < 4; executors++) {
            // The time in which an executor is on its way does not count.
            script.pass(Duration.ofSeconds(5));
            assertThat(job.failure).isNull();
            Script.Executor executor = script.register(1);
            script.pass(Duration.ofMillis(900));
            executor.preempt();
        }

        assertThat(job.failure).contains("needs cores=2", "placement.timeout");
    }

    @Test
    void executorsThatDieBeforeAStageEndsSpendItsRecomputations() {
        Script script = new Script(Map.of("executors", "1"));
        Script.Job job = script.submit(stage(1).withInputs(List.of(Stage.Input.allToAll(stage(20)))));

        int executors = 0;
        for (; job.failure == null && executors < 100; executors++) {
            Script.Executor executor = script.register(1);
            IntStream.range(0, 14).forEach(task -> writeBlock(executor));
            executor.crash();
        }

        assertThat(executors).isBetween(5, 8);
        assertThat(job.failure).contains("was lost 5 times", "task.recomputations", "store=shared", "it crashed");
    }

    @Test
    void stageThatIsLongerThanAnyExecutorLivesSpendsItsPreemptions() {
        Script script = new Script(Map.of("executors", "1", "task.preemptions", "6"));
        Script.Job job = script.submit(stage(1).withInputs(List.of(Stage.Input.allToAll(stage(20)))));

        for (int executors = 0; job.failure == null && executors < 12; executors++) {
            Script.Executor executor = script.register(1);
            IntStream.range(0, 14).forEach(task -> writeBlock(executor));
            executor.preempt();
        }

        assertThat(job.failure).contains("taken away 6 times", "task.preemptions", "give them more time");
    }

    @Test
    void memberThatFailsBecauseItsPeerWasPreemptedIsNotCharged() {
        Script script = new Script(Map.of("executors", "2", "task.failures", "1"));
        Script.Executor survivor = script.register(1);
        Script.Executor victim = script.register(1);
        Script.Job gang = script.submit(stage(2).withNeeds(Needs.ONE_CORE.asGang()));

        survivor.fail(survivor.launch());
        victim.preempt();
        Script.Executor replacement = script.register(1);
        survivor.write(survivor.launches());
        replacement.write(replacement.launches());

        assertThat(gang.failure).isNull();
        assertThat(gang.result).isNotNull();
    }

    @Test
    void memberThatFailsBesideALivingPeerIsChargedEvenIfThePeerIgnoresItsKill() {
        Script script = new Script(Map.of("executors", "2", "task.failures", "1", "task.kill.grace", "1s"));
        Script.Executor first = script.register(1);
        script.register(1);
        Script.Job gang = script.submit(stage(2).withNeeds(Needs.ONE_CORE.asGang()));

        first.fail(first.launch());
        script.pass(Duration.ofSeconds(2));

        assertThat(gang.failure).contains("it threw");
    }

    @Test
    void memberThatFailedForOneJobIsNotChargedToTheNext() {
        Script script = new Script(Map.of("executors", "2", "task.failures", "1"));
        Script.Executor first = script.register(1);
        Script.Executor second = script.register(1);
        Stage gang = stage(2).withNeeds(Needs.ONE_CORE.asGang());
        Script.Job earlier = script.submit(gang);
        first.fail(first.launch());
        Script.Job later = script.submit(gang);
        script.turn(() -> script.scheduler.cancel(earlier.id));

        second.end(second.launch(), new Ending.Killed());

        assertThat(later.failure).isNull();
        assertThat(first.launches()).hasSize(1);
    }

    @Test
    void lossesAndRetriesAreLoggedAtABoundedRate() {
        Script script = new Script(Map.of("executors", "1", "task.failures", "1000"));
        script.submit(stage(1));
        script.register(1).crash();
        Script.Executor executor = script.register(1);
        IntStream.range(0, 300).forEach(failure -> executor.fail(executor.launch()));

        script.pass(Duration.ofSeconds(11));

        assertThat(script.log).hasSize(102);
        assertThat(script.log.get(0)).contains("executor 1 was lost", "1 running", "it crashed");
        assertThat(script.log.get(1)).contains("task 0", "executor 2", "try 1 of 1000", "it threw");
        assertThat(script.log.get(101)).startsWith("200 more lines");
    }

    @Test
    void retryReturnsToWhereItFailedIfNoOtherExecutorComesFreeButNotOnItsLastTry() {
        Script script = new Script(Map.of("executors", "2", "task.failures", "3"));
        script.register(1);
        script.submit(stage(1));
        Script.Executor idle = script.register(1);
        script.submit(stage(1));

        idle.fail(idle.launch());
        script.pass(Duration.ofSeconds(5));
        assertThat(idle.launches()).isEmpty();
        script.tick();
        idle.fail(idle.launch());
        script.pass(Duration.ofMinutes(1));

        assertThat(idle.launches()).isEmpty();
    }

    @Test
    void twinThatFailsBesideItsOriginalCostsNoTryAndIsTheLast() {
        Script script = new Script(Map.of("executors", "2", "task.failures", "1"));
        Script.Executor slow = script.register(1);
        Script.Executor other = script.register(1);
        Script.Job job = script.submit(JobSpec.of(stage(2)).withSpeculation());
        other.write(other.launches());
        script.pass(Duration.ofSeconds(4));

        other.fail(other.launch());
        script.pass(Duration.ofSeconds(4));
        slow.write(slow.launches());

        assertThat(other.launches()).isEmpty();
        assertThat(job.result).isNotNull();
    }

    private static void writeBlock(Script.Executor executor) {
        executor.write(executor.launches());
    }
}
