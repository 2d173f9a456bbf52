package io.dispatchery.tests.kinds;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.job.JobFailedException;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Needs;
import io.dispatchery.api.rpc.MessageCodec;
import io.dispatchery.api.rpc.RpcCall;
import io.dispatchery.api.rpc.RpcEndpoint;
import io.dispatchery.api.rpc.RpcException;
import io.dispatchery.api.task.AsyncTask;
import io.dispatchery.api.task.Gang;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.Dataset;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Job;
import io.dispatchery.client.JobOptions;
import io.dispatchery.client.function.SerializableFunction;
import io.dispatchery.tests.support.Await;
import io.dispatchery.tests.support.Gate;
import io.dispatchery.tests.support.Kind;
import io.dispatchery.tests.support.Processes;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The members of a gang find each other, on two executor processes with two slots each. */
class GangTest {
    private static final int SIZE = 4;
    private static Dispatchery cluster;

    @BeforeAll
    static void start() {
        cluster = Processes.builder(2).cores(2).start();
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @Test
    void membersAgreeOnTheirLaunchAndOnWhereEachRuns() {
        record Seen(long launch, List<Gang.Member> members, String executor) {}
        List<Seen> seen = gang(
                        cluster,
                        task -> new Seen(task.gang().launchId(), task.gang().members(), task.executorId()))
                .collect();

        assertThat(seen).extracting(Seen::launch).containsOnly(seen.get(0).launch());
        assertThat(seen).extracting(Seen::members).containsOnly(seen.get(0).members());
        assertThat(seen.get(0).members()).extracting(Gang.Member::partition).containsExactly(0, 1, 2, 3);
        assertThat(seen.get(0).members().stream().map(Gang.Member::executorId))
                .containsExactlyElementsOf(seen.stream().map(Seen::executor).toList());
        assertThat(gang(cluster, task -> task.gang().launchId()).collect())
                .doesNotContain(seen.get(0).launch());
    }

    @Test
    void eachRoundOfAllGatherGivesThatRoundsValuesInOrder() {
        List<List<String>> gathered = gang(cluster, task -> {
                    for (int round = 0; round < 200; round++) {
                        int now = round;
                        assertThat(gather(task, round + ":" + task.partition()))
                                .isEqualTo(IntStream.range(0, SIZE)
                                        .mapToObj(member -> now + ":" + member)
                                        .toList());
                    }
                    return gather(task, "x".repeat(task.partition()));
                })
                .collect();

        assertThat(gathered).hasSize(SIZE).containsOnly(List.of("", "x", "xx", "xxx"));
    }

    @Test
    void nobodyPassesABarrierBeforeAllHaveReachedIt(@TempDir Path directory) throws Exception {
        Gate late = Gate.in(directory, "late");
        List<Gate> reached = IntStream.range(0, SIZE)
                .mapToObj(member -> Gate.in(directory, "reached-" + member))
                .toList();
        Job<List<Boolean>> job = gang(cluster, task -> {
                    if (task.partition() == 0) {
                        late.await();
                    }
                    reached.get(task.partition()).open();
                    task.gang().barrier();
                    return reached.stream().allMatch(Gate::isOpen);
                })
                .collectAsync();
        Await.until(() -> reached.stream().skip(1).allMatch(Gate::isOpen), "the other members");
        late.open();

        assertThat(job.get()).containsExactly(true, true, true, true);
    }

    @Test
    void memberAsksItsNeighbourDirectly() {
        assertThat(gang(cluster, GangTest::askNeighbour).collect())
                .containsExactly("1 heard 0", "2 heard 1", "3 heard 2", "0 heard 3");
    }

    @Test
    void memberAsksItsNeighbourInOneJvmToo() {
        try (Dispatchery local = Dispatchery.builder().executors(2).cores(2).start()) {
            assertThat(gang(local, GangTest::askNeighbour).collect())
                    .containsExactly("1 heard 0", "2 heard 1", "3 heard 2", "0 heard 3");
        }
    }

    @Test
    void membersEndpointStopsWithItsAttempt(@TempDir Path directory) throws Exception {
        Gate stopped = Gate.in(directory, "stopped");
        gang(cluster, task -> serveUntil(stopped, task)).collect();

        stopped.await();
    }

    private static boolean serveUntil(Gate stopped, TaskContext task) throws InterruptedException {
        task.gang().serve(new Echo(task.partition()) {
            @Override
            public void onStop() throws IOException {
                stopped.open();
            }
        });
        return true;
    }

    @Test
    void gangThatLosesAnExecutorAtABarrierRunsAgainInANewLaunch(@TempDir Path directory) {
        Gate crashed = Gate.in(directory, "crashed");
        List<List<String>> gathered = gang(cluster, task -> {
                    task.gang().barrier();
                    if (task.partition() == SIZE - 1 && crashed.open()) {
                        Runtime.getRuntime().halt(1);
                    }
                    return gather(task, "attempt " + task.attemptNumber());
                })
                .collect();

        assertThat(gathered).hasSize(SIZE).containsOnly(List.of("attempt 1", "attempt 1", "attempt 1", "attempt 1"));
    }

    @Test
    void memberThatEndsWithoutTheBarrierFailsTheJob() {
        Dataset<Boolean> skipping = gang(cluster, task -> {
            task.gang().barrier();
            if (task.partition() != 2) {
                task.gang().barrier();
            }
            return true;
        });

        assertThatThrownBy(skipping::collect)
                .isInstanceOf(JobFailedException.class)
                .hasMessageContaining("is in its collective call 2, barrier(), but member 2 has ended without it");
    }

    @Test
    void membersThatMakeDifferentCallsFailTheJob() {
        Dataset<Boolean> mixed = gang(cluster, task -> {
            if (task.partition() == 1) {
                task.gang().barrier();
            } else {
                gather(task, "");
            }
            return true;
        });

        assertThatThrownBy(mixed::collect).hasMessageContainingAll("call 1, barrier()", "call 1, allGather()");
    }

    @Test
    void gangsOfAUnionStayApart() {
        Dataset<Integer> pair = cluster.range(2, 2)
                .map(unused -> Processes.task().gang().members().size());
        Dataset<Integer> needing = pair.needing(Needs.ONE_CORE.asGang());
        Dataset<Integer> with = pair.with(JobOptions.defaults().needs(Needs.ONE_CORE.asGang()));

        assertThat(needing.union(needing).union(cluster.parallelize(List.of(0))).collect())
                .containsExactly(2, 2, 2, 2, 0);
        assertThat(with.union(with).collect()).containsExactly(2, 2, 2, 2);
    }

    @Test
    void explanationNamesTheMembersThatOthersWaitFor() throws Exception {
        Job<List<Object>> job = gang(cluster, task -> {
                    if (task.partition() % 2 == 0) {
                        task.gang().barrier();
                    }
                    return new CompletableFuture<>().get();
                })
                .collectAsync();

        Await.until(
                () -> job.explain().contains("call 1, barrier(), and waits for the members {1, 3}"), "the explanation");
        job.cancel();
    }

    @Test
    void asynchronousMembersThatTakeNoSlotMayWaitAsTheyStart() throws Exception {
        Kind kind = new Kind("meeting", (AsyncTask) task -> {
            task.gang().barrier();
            return CompletableFuture.completedFuture(Kind.NOTHING);
        });
        try (Dispatchery local = Dispatchery.builder().cores(1).plugin(kind).start()) {
            JobSpec job = JobSpec.of(
                    kind.stage(20).withNeeds(Needs.ONE_CORE.withCores(0).asGang()));

            assertThat(local.driver()
                            .submit(job.withDeadline(Duration.ofSeconds(20)))
                            .get()
                            .results())
                    .hasSize(20);
        }
    }

    @Test
    void endpointOfAGangThatServesNoneIsRefused() {
        assertThatThrownBy(gang(
                        cluster,
                        task -> task.gang().endpoint(0, MessageCodec.text()).toString())::collect)
                .hasMessageContaining("call Gang.serve in every member first");
    }

    @Test
    void valueThatWouldFloodTheDriverIsRefusedWithTheWayRound() {
        assertThatThrownBy(gang(
                        cluster,
                        task -> task.gang().allGather(new byte[8 << 20]).size())::collect)
                .hasMessageContainingAll("in a gang of 4, allGather takes at most", "Gang.serve");
    }

    @Test
    void taskOfAnotherStageHasNoGang() {
        assertThatThrownBy(cluster.submit(() -> Processes.task().gang().launchId())::get)
                .isInstanceOf(ExecutionException.class)
                .hasMessageContaining("give the stage Needs.asGang()");
    }

    @Test
    void executorsWithNoAddressGatherButRefuseDirectCalls() {
        try (Dispatchery hidden = Dispatchery.builder()
                .executors(2)
                .cores(2)
                .set("executor.listen", "false")
                .start()) {
            assertThat(gang(hidden, task -> gather(task, "a").size()).collect()).containsOnly(SIZE);
            assertThatThrownBy(gang(hidden, GangTest::askNeighbour)::collect)
                    .hasMessageContaining("set executor.listen=true");
        }
    }

    private static final CountDownLatch WAITING = new CountDownLatch(SIZE - 1);
    private static final CountDownLatch WOKEN = new CountDownLatch(SIZE - 1);

    @Test
    void killEndsTheWaitOfAThreadThatIsNotTheTasks() throws Exception {
        try (Dispatchery local = Dispatchery.builder().cores(SIZE).start()) {
            Job<List<Object>> job = gang(local, task -> {
                        if (task.partition() > 0) {
                            new Thread(() -> waitAtBarrier(task)).start();
                        }
                        return new CompletableFuture<>().get();
                    })
                    .collectAsync();
            WAITING.await();
            job.cancel();

            WOKEN.await();
        }
    }

    private static void waitAtBarrier(TaskContext task) {
        try {
            Gang gang = task.gang();
            WAITING.countDown();
            gang.barrier();
        } catch (InterruptedException | RpcException e) {
            WOKEN.countDown();
        }
    }

    private static <T> Dataset<T> gang(Dispatchery on, SerializableFunction<TaskContext, T> member) {
        return on.range(SIZE, SIZE)
                .<T>map(unused -> member.apply(Processes.task()))
                .needing(Needs.ONE_CORE.asGang());
    }

    private static List<String> gather(TaskContext task, String value) throws InterruptedException {
        return task.gang().allGather(value.getBytes(UTF_8)).stream()
                .map(bytes -> new String(bytes, UTF_8))
                .toList();
    }

    private static String askNeighbour(TaskContext task) throws Exception {
        Gang gang = task.gang();
        gang.serve(new Echo(task.partition()));
        String answer = gang.endpoint((task.partition() + 1) % SIZE, MessageCodec.text())
                .ask(Integer.toString(task.partition()), Await.PATIENCE)
                .get();
        gang.barrier();
        return answer;
    }

    private static class Echo implements RpcEndpoint<String> {
        private final int member;

        Echo(int member) {
            this.member = member;
        }

        @Override
        public MessageCodec<String> codec() {
            return MessageCodec.text();
        }

        @Override
        public void receiveAndReply(String message, RpcCall<String> call) {
            call.reply(member + " heard " + message);
        }
    }
}
