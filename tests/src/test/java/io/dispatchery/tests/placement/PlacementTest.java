package io.dispatchery.tests.placement;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.event.Event;
import io.dispatchery.api.event.Event.AttemptLaunched;
import io.dispatchery.api.event.Event.ExecutorRemoved;
import io.dispatchery.api.executor.ExecutorBackend;
import io.dispatchery.api.job.JobHandle;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Needs;
import io.dispatchery.api.job.Stage;
import io.dispatchery.api.plugin.Plugin;
import io.dispatchery.api.plugin.PluginContext;
import io.dispatchery.api.policy.SchedulingPolicy;
import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.client.Dataset;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Job;
import io.dispatchery.client.JobOptions;
import io.dispatchery.tests.support.Await;
import io.dispatchery.tests.support.Heard;
import io.dispatchery.tests.support.Kind;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Resources, labels, gangs, policies and the size of the fleet, for any task kind. */
class PlacementTest {
    private final Heard heard = new Heard();

    private Dispatchery start(Dispatchery.Builder builder, int executors, Plugin... plugins) {
        Stream.of(plugins).forEach(builder::plugin);
        Dispatchery cluster = builder.executors(executors).start();
        cluster.awaitExecutors(executors, Await.PATIENCE);
        return cluster;
    }

    @Test
    void eachAttemptHoldsItsResourceAddressAlone() throws Exception {
        Set<String> inUse = ConcurrentHashMap.newKeySet();
        CyclicBarrier pair = new CyclicBarrier(2);
        Kind kind = new Kind("gpu", context -> {
            String gpu = context.resources("gpu").get(0);
            if (!inUse.add(gpu)) {
                throw new PermanentFailureException(gpu + " is taken");
            }
            pair.await();
            inUse.remove(gpu);
            return gpu.getBytes(UTF_8);
        });
        try (Dispatchery cluster =
                start(Dispatchery.builder().cores(4).set("executor.resources", "gpu=0,1"), 1, kind)) {
            Stage stage = kind.stage(10).withNeeds(Needs.ONE_CORE.withResource("gpu", 1));

            assertThat(cluster.driver().submit(JobSpec.of(stage)).get().results())
                    .map(bytes -> new String(bytes, UTF_8))
                    .containsOnly("0", "1");
        }
    }

    @Test
    void jobThatNothingCanRunSaysWhyThenFailsWithThatReasonAndBlocksNoOther() throws Exception {
        Dispatchery.Builder builder =
                Dispatchery.builder().cores(2).set("executor.labels", "zone=a").set("placement.timeout", "2s");
        try (Dispatchery cluster = start(builder, 2)) {
            Job<Integer> gpu = cluster.submit(() -> 1, JobOptions.defaults().resource("gpu", 1));
            Job<Integer> wide = cluster.submit(() -> 1, JobOptions.defaults().cores(8));
            Job<Integer> far = cluster.submit(() -> 1, JobOptions.defaults().label("zone", "b"));
            JobHandle unknown = cluster.driver().submit(JobSpec.of(Stage.of("gpu", Kind.NOTHING, 1)));

            assertThat(gpu.explain()).contains("needs gpu=1; no executor has it (2 executors, in all: cores=4)");
            assertThat(cluster.submit(
                                    () -> 2,
                                    JobOptions.defaults().label("zone", "a").cores(2))
                            .get())
                    .isEqualTo(2);
            assertThatThrownBy(gpu::get).hasMessageContaining("needs gpu=1; no executor has it");
            assertThatThrownBy(wide::get).hasMessageContaining("needs cores=8; no executor has it");
            assertThatThrownBy(far::get).hasMessageContaining("needs label zone=b");
            assertThatThrownBy(unknown::get).hasMessageContaining("no task kind \"gpu\" on any executor (found: ");
        }
    }

    @Test
    void executorsThatKeepFailingToStartDoNotKeepAHopelessJobWaiting() throws Exception {
        AtomicInteger starts = new AtomicInteger();
        ExecutorBackend.Provider onlyOnce = new ExecutorBackend.Provider() {
            @Override
            public String name() {
                return "only-once";
            }

            @Override
            public ExecutorBackend create(ExecutorBackend.Context context) {
                if (starts.getAndIncrement() > 0) {
                    throw new IllegalStateException("over quota");
                }
                return ExecutorBackend.lending(work -> new Thread(work).start()).create(context);
            }
        };
        try (Dispatchery cluster = Dispatchery.builder()
                .executors(2)
                .set("executor.start.failures", "1")
                .set("placement.timeout", "1s")
                .plugin(onlyOnce)
                .start()) {
            assertThatThrownBy(
                            () -> cluster.submit(() -> 1, JobOptions.defaults().resource("gpu", 1))
                                    .get())
                    .hasMessageContainingAll("needs gpu=1", "over quota");
        }
    }

    @Test
    void jobWithNoExecutorsFailsAfterTheConfiguredTime() {
        try (Dispatchery cluster = Dispatchery.builder()
                .executors(0)
                .set("placement.timeout", "100ms")
                .start()) {
            assertThatThrownBy(() -> cluster.range(1, 1).count())
                    .hasMessageContainingAll("no executor has registered", "placement.timeout");
        }
    }

    @Test
    void twoGangsOfThreeOnFourSlotsBothFinish() throws Exception {
        Map<Long, CyclicBarrier> barriers = new ConcurrentHashMap<>();
        Kind kind = new Kind("gang", context -> {
            barriers.computeIfAbsent(context.stageId(), id -> new CyclicBarrier(3))
                    .await();
            return Kind.NOTHING;
        });
        try (Dispatchery cluster = start(Dispatchery.builder().cores(2).set("policy", "fair"), 2, kind)) {
            JobHandle first = cluster.driver().submit(JobSpec.of(kind.stage(3).withNeeds(Needs.ONE_CORE.asGang())));
            JobHandle second = cluster.driver().submit(JobSpec.of(kind.stage(3).withNeeds(Needs.ONE_CORE.asGang())));

            assertThat(first.get().results()).hasSize(3);
            assertThat(second.get().results()).hasSize(3);
        }
    }

    @Test
    void gangIsRetriedTogether() throws Exception {
        Kind kind = new Kind("gang", context -> {
            if (context.attemptNumber() == 0 && context.partition() == 1) {
                throw new IOException("one member fails");
            }
            if (context.attemptNumber() == 0 && context.partition() == 2) {
                new CountDownLatch(1).await();
            }
            return new byte[] {(byte) context.attemptNumber()};
        });
        try (Dispatchery cluster = start(Dispatchery.builder().cores(3), 1, kind)) {
            JobHandle job = cluster.driver().submit(JobSpec.of(kind.stage(3).withNeeds(Needs.ONE_CORE.asGang())));

            assertThat(job.get().results()).containsExactly(new byte[] {1}, new byte[] {1}, new byte[] {1});
        }
    }

    @Test
    void underFairSharingAShortJobEndsLongBeforeAMillionTaskJob() throws Exception {
        AtomicInteger done = new AtomicInteger();
        CountDownLatch underWay = new CountDownLatch(10_000);
        Kind big = new Kind("big", context -> {
            done.incrementAndGet();
            underWay.countDown();
            return Kind.NOTHING;
        });
        Kind probe = new Kind("probe", context -> Integer.toString(done.get()).getBytes(UTF_8));
        try (Dispatchery cluster = start(Dispatchery.builder().cores(1).set("policy", "fair"), 2, big, probe)) {
            JobHandle million = cluster.driver().submit(JobSpec.of(big.stage(1_000_000)));
            underWay.await();
            JobHandle shortJob = cluster.driver().submit(JobSpec.of(probe.stage(4)));

            assertThat(shortJob.get().results())
                    .allSatisfy(seen -> assertThat(Integer.parseInt(new String(seen, UTF_8)))
                            .isLessThan(900_000));
            million.cancel(true);
        }
    }

    @Test
    void fairSharingDividesSlotsByWeight() throws Exception {
        Kind kind = new Kind("endless", context -> new CompletableFuture<byte[]>().get());
        Dispatchery.Builder builder = Dispatchery.builder().cores(8).set("policy", "fair");
        try (Dispatchery cluster = start(builder, 1, kind, heard.provider())) {
            JobHandle blocker =
                    cluster.driver().submit(JobSpec.of(kind.stage(1).withNeeds(Needs.ONE_CORE.withCores(8))));
            JobHandle light = cluster.driver().submit(JobSpec.of(kind.stage(100)));
            JobHandle heavy =
                    cluster.driver().submit(JobSpec.of(kind.stage(100)).withWeight(3));
            blocker.cancel(true);

            assertThat(
                            heard
                                    .await(
                                            8,
                                            AttemptLaunched.class,
                                            launch -> launch.attempt().jobId() != blocker.id())
                                    .stream()
                                    .collect(Collectors.groupingBy(
                                            launch -> launch.attempt().jobId(), Collectors.counting())))
                    .isEqualTo(Map.of(light.id(), 2L, heavy.id(), 6L));
        }
    }

    @Test
    void policyThatThrowsFailsThatJobAndTheNextRuns() throws Exception {
        SchedulingPolicy.Provider picky = new SchedulingPolicy.Provider() {
            @Override
            public String name() {
                return "picky";
            }

            @Override
            public SchedulingPolicy create(PluginContext context) {
                return job -> {
                    if (job.name().equals("bad")) {
                        throw new StackOverflowError("too deep");
                    }
                    return 0;
                };
            }
        };
        try (Dispatchery cluster = start(Dispatchery.builder(), 1, picky)) {
            assertThatThrownBy(
                            () -> cluster.submit(() -> 1, JobOptions.defaults().name("bad"))
                                    .get())
                    .hasMessageContaining("StackOverflowError: too deep");
            assertThat(cluster.submit(() -> 2).get()).isEqualTo(2);
        }
    }

    @Test
    void noTaskWaitsBehindALongOne() throws Exception {
        CountDownLatch allOthers = new CountDownLatch(4_999);
        Kind kind = new Kind("uneven", context -> {
            if (context.partition() == 2_500) {
                allOthers.await();
            }
            allOthers.countDown();
            return Kind.NOTHING;
        });
        try (Dispatchery cluster = start(Dispatchery.builder().cores(1), 2, kind)) {
            assertThat(cluster.driver()
                            .submit(JobSpec.of(kind.stage(5_000)))
                            .get()
                            .results())
                    .hasSize(5_000);
        }
    }

    @Test
    void tasksThatMustMeetDoSoEvenAfterManyBriefStagesLikeTheirs() throws Exception {
        CyclicBarrier all = new CyclicBarrier(3);
        AtomicBoolean meet = new AtomicBoolean();
        Kind kind = new Kind("changeable", context -> {
            if (meet.get()) {
                all.await();
            }
            return Kind.NOTHING;
        });
        try (Dispatchery cluster = start(Dispatchery.builder().cores(1), 3, kind)) {
            for (int round = 0; round < 200; round++) {
                cluster.driver().submit(JobSpec.of(kind.stage(3))).get();
                cluster.driver().submit(JobSpec.of(kind.stage(1))).get();
            }
            meet.set(true);

            assertThat(cluster.driver().submit(JobSpec.of(kind.stage(3))).get().results())
                    .hasSize(3);
            List<JobHandle> singles = Stream.generate(() -> cluster.driver().submit(JobSpec.of(kind.stage(1))))
                    .limit(3)
                    .toList();
            for (JobHandle single : singles) {
                assertThat(single.get().results()).hasSize(1);
            }
        }
    }

    @Test
    void hostChangesTheNumberOfExecutorsAndLosesNoCachedPartition() throws Exception {
        try (Dispatchery cluster =
                start(Dispatchery.builder().backend("process").cores(1), 1)) {
            cluster.resize(2);
            cluster.awaitExecutors(2, Await.PATIENCE);
            Dataset<Long> cached =
                    cluster.range(4, 4).map(n -> System.nanoTime()).cache();
            List<Long> before = cached.collect();

            cluster.resize(1);
            Await.until(() -> cluster.driver().cluster().executors().size() == 1, "one executor to leave");

            assertThat(cached.collect()).isEqualTo(before);
        }
    }

    @Test
    void localClusterGrowsNoFurtherThanItsHeapWasDividedFor() {
        try (Dispatchery cluster = start(Dispatchery.builder().set("executors.max", "2"), 1)) {
            cluster.resize(2);
            cluster.awaitExecutors(2, Await.PATIENCE);

            assertThatThrownBy(() -> cluster.resize(3)).hasMessageContaining("executors.max");
            assertThatThrownBy(() -> cluster.resize(0)).isInstanceOf(IllegalArgumentException.class);
        }
    }

    @Test
    void tenantsShareSlotsByWeightAndAnUrgentJobOvertakesBoth() throws Exception {
        try (Dispatchery cluster = start(Dispatchery.builder().cores(4).plugin(heard.provider()), 1)) {
            JobOptions first = JobOptions.defaults().priority(2).cores(4);
            Job<Object> blocker = cluster.submit(PlacementTest::runForEver, first);
            heard.await(Event.AttemptLaunched.class, launch -> true);
            Dataset<Object> endless = cluster.range(9, 9).map(n -> runForEver());
            long small = endless.with(JobOptions.defaults().group("small", 1))
                    .collectAsync()
                    .id();
            long large = endless.with(JobOptions.defaults().group("large", 3))
                    .collectAsync()
                    .id();
            Job<Integer> urgent =
                    cluster.submit(() -> 1, JobOptions.defaults().priority(1).cores(4));

            blocker.cancel();

            assertThat(heard.await(6, Event.AttemptLaunched.class, launch -> true))
                    .map(launch -> launch.attempt().jobId())
                    .containsExactly(blocker.id(), urgent.id(), small, large, large, large);
        }
    }

    private static Object runForEver() throws InterruptedException {
        new CountDownLatch(1).await();
        return "never";
    }

    @Test
    void fleetGrowsWithABacklogAndShrinksWhenIdle() throws Exception {
        CyclicBarrier three = new CyclicBarrier(3);
        Kind kind = new Kind("meeting", context -> new byte[three.await()]);
        Dispatchery.Builder builder = Dispatchery.builder()
                .cores(1)
                .set("executors.max", "3")
                .set("executor.backlog.timeout", "10ms")
                .set("executor.idle.timeout", "200ms");
        try (Dispatchery cluster = start(builder, 1, kind, heard.provider())) {
            cluster.driver().submit(JobSpec.of(kind.stage(3))).get();

            assertThat(heard.await(2, ExecutorRemoved.class, removed -> true))
                    .allMatch(removed -> removed.reason().contains("idle"));
            assertThat(cluster.range(4, 2).count()).isEqualTo(4);
            assertThat(cluster.driver().cluster().executors()).hasSize(1);
        }
    }
}
