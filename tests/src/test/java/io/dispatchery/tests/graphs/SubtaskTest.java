package io.dispatchery.tests.graphs;

import static io.dispatchery.tests.support.Processes.task;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.event.Event.JobEnded;
import io.dispatchery.api.event.Event.JobStarted;
import io.dispatchery.api.event.JobStatus;
import io.dispatchery.api.job.JobGroup;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.plugin.PluginContext;
import io.dispatchery.api.task.Interceptor;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.Broadcast;
import io.dispatchery.client.Completions;
import io.dispatchery.client.Dataset;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.JobOptions;
import io.dispatchery.client.LongAccumulator;
import io.dispatchery.client.Ref;
import io.dispatchery.client.function.SerializableFunction;
import io.dispatchery.tests.support.Await;
import io.dispatchery.tests.support.Gate;
import io.dispatchery.tests.support.Heard;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tasks that start others, on one slot in this JVM. The low limit fails any recursion that unfolds level by level. */
class SubtaskTest {
    private static final AtomicInteger RUNS = new AtomicInteger();
    private static Dispatchery reachedStatically;
    private static Dataset<Long> staticDataset;

    @TempDir
    Path directory;

    private final Heard heard = new Heard();

    @AutoClose
    private final Dispatchery cluster = builder(1).plugin(heard.provider()).start();

    private static Dispatchery.Builder builder(int cores) {
        return Dispatchery.builder().cores(cores).set("executor.waiting.max", "200");
    }

    @BeforeEach
    void countAnew() {
        RUNS.set(0);
    }

    @AfterAll
    static void forgetStatics() {
        reachedStatically = null;
        staticDataset = null;
    }

    /** A lambda that names the field would capture the test. */
    private <T> Ref<T> inTask(SerializableFunction<Dispatchery, T> body) {
        return inTask(body, JobOptions.defaults());
    }

    private <T> Ref<T> inTask(SerializableFunction<Dispatchery, T> body, JobOptions options) {
        Dispatchery captured = cluster;
        return cluster.compute(() -> body.apply(captured), options);
    }

    private static Ref<Boolean> endless(Dispatchery cluster) {
        return cluster.compute(
                () -> new CountDownLatch(1).await(1, TimeUnit.DAYS),
                JobOptions.defaults().name("endless").cores(0));
    }

    private void awaitCancelled(int jobs) throws InterruptedException {
        heard.await(jobs, JobEnded.class, end -> end.status() == JobStatus.CANCELLED);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void mergeSortOfDepth12Ends(int slots) throws Exception {
        try (Dispatchery own = builder(slots).start()) {
            Recursions.checkSortOfDepth12(own);
        }
    }

    @Test
    void manyJobsThatEachWaitDoNotAllStartAtOnce() throws Exception {
        List<Ref<Long>> roots = IntStream.range(0, 400)
                .mapToObj(i -> inTask(own -> Recursions.fib(own, 2)))
                .toList();

        assertThat(cluster.compute(roots, all -> all.stream().mapToLong(n -> n).sum())
                        .get())
                .isEqualTo(400);
    }

    @Test
    void datasetsFunctionStartsSubtasks() {
        Dispatchery captured = cluster;

        assertThat(cluster.range(400, 400)
                        .map(n -> captured.compute(() -> 2 * n).get())
                        .reduce(Long::sum))
                .isEqualTo(399 * 400);
    }

    @Test
    void recursionPastTheLimitFailsWithTheSetting() {
        assertThatThrownBy(inTask(SubtaskTest::bottomless)::get)
                .hasMessageContaining("200 tasks already wait")
                .hasMessageContaining("executor.waiting.max");
    }

    private static int bottomless(Dispatchery cluster) throws Exception {
        return cluster.compute(() -> bottomless(cluster)).get();
    }

    @Test
    void taskMayStartMoreThanItCanHaveUnfinished() throws Exception {
        try (Dispatchery quiet = builder(1).start()) {
            Ref<Integer> count = quiet.compute(() -> {
                Ref<Integer> last = quiet.compute(() -> 0);
                for (int i = 0; i < 5_000; i++) {
                    last = quiet.compute(last, n -> n + 1);
                }
                return last.get();
            });

            assertThat(count.get()).isEqualTo(5_000);
        }
    }

    @Test
    void failureRisesWithItsFirstCauseAndIsNotTriedAgainAtEachLevel() {
        assertThatThrownBy(inTask(own -> failAtDepth(own, 5))::get)
                .isInstanceOf(ExecutionException.class)
                .cause()
                .isInstanceOf(IOException.class)
                .hasMessage("leaf");
        assertThat(RUNS).as("the leaf's own tries").hasValue(4);
    }

    private static int failAtDepth(Dispatchery cluster, int depth) throws Exception {
        if (depth == 0) {
            RUNS.incrementAndGet();
            throw new IOException("leaf");
        }
        return cluster.compute(() -> failAtDepth(cluster, depth - 1)).get();
    }

    @Test
    void parentMayCatchAFailureAndIsStillRetriedForItsOwn() throws Exception {
        Ref<String> parent = inTask(own -> {
            try {
                return ""
                        + own.compute(
                                        () -> failAtDepth(own, 0),
                                        JobOptions.defaults().tries(1))
                                .get();
            } catch (ExecutionException e) {
                if (task().attemptNumber() == 0) {
                    throw new IllegalStateException("its own");
                }
                return e.getCause().getMessage();
            }
        });

        assertThat(parent.get()).isEqualTo("leaf");
        assertThat(RUNS).hasValue(2);
    }

    @Test
    void childrenEndWithEachAttemptOfTheirParent() throws Exception {
        Ref<Integer> parent = inTask(own -> {
            assertThat(endless(own).explain()).isNotEmpty();
            if (task().attemptNumber() == 0) {
                throw new IllegalStateException("once");
            }
            return task().attemptNumber();
        });

        assertThat(parent.get()).isEqualTo(1);
        awaitCancelled(2);
    }

    @Test
    void childrenThatWaitElsewhereEndWithTheirParentsExecutor() throws Exception {
        Ref<Boolean> parent = inTask(own -> task().attemptNumber() > 0
                || own.compute(
                                () -> false,
                                JobOptions.defaults().name("unplaced").label("zone", "none"))
                        .get());
        heard.await(JobStarted.class, job -> job.name().equals("unplaced"));

        cluster.driver()
                .removeExecutor(cluster.driver().cluster().executors().get(0).id(), "the test takes it");

        assertThat(parent.get()).isTrue();
        awaitCancelled(1);
    }

    @Test
    void cancellingAParentCancelsItsDescendants() throws Exception {
        Ref<Boolean> root = inTask(own -> own.compute(() -> endless(own).get()).get());
        heard.await(JobStarted.class, job -> job.name().equals("endless"));

        root.cancel(true);

        awaitCancelled(3);
        assertThat(cluster.submit(() -> "free").get()).isEqualTo("free");
    }

    @Test
    void timedGetThatRunsOutDoesNotWaitForASlot() throws Exception {
        Gate started = Gate.in(directory, "started");
        Gate released = Gate.in(directory, "released");

        Ref<String> parent = inTask(own -> {
            Ref<String> child = own.compute(() -> {
                started.open();
                released.await();
                return "child";
            });
            while (!started.isOpen()) {
                assertThatThrownBy(() -> child.get(20, TimeUnit.MILLISECONDS)).isInstanceOf(TimeoutException.class);
            }
            assertThat(child.isDone()).isFalse();
            released.open();
            return child.get();
        });

        assertThat(parent.get()).isEqualTo("child");
    }

    @Test
    void everyWayOfWaitingGivesUpTheSlot() throws Exception {
        Ref<List<Integer>> all = inTask(own -> List.of(
                own.compute(() -> 1).get(1, TimeUnit.DAYS),
                own.compute(() -> 1).toCompletableFuture().thenApply(n -> n + 1).join(),
                own.compute(() -> 2)
                        .toCompletableFuture()
                        .thenCompose(n -> own.compute(() -> n + 1).toCompletableFuture())
                        .get(),
                Completions.of(List.of(own.compute(() -> 4))).take().get()));

        assertThat(all.get()).containsExactly(1, 2, 3, 4);
    }

    @Test
    void taskCancelsAndExplainsItsRefs() throws Exception {
        Ref<String> explanation = inTask(own -> {
            Ref<Boolean> first = endless(own);
            Ref<Boolean> second = own.compute(first, same -> same);
            String text = second.explain();
            assertThat(second.cancel(true)).isTrue();
            assertThatThrownBy(second::get).isInstanceOf(CancellationException.class);
            return text;
        });

        assertThat(explanation.get()).startsWith("waiting for argument 1 of 1; \"endless\"");
    }

    @Test
    void parentExplainsWhatItsDeepestSubtaskLacks() throws Exception {
        JobOptions onGpu = JobOptions.defaults().name("train").resource("gpu", 1);
        Ref<Integer> parent = inTask(own ->
                own.compute(() -> own.compute(() -> 1, onGpu).get()).get());

        Await.until(
                () -> parent.isDone() || parent.explain().contains("Its subtask \"train\" is not done: needs gpu=1"),
                "the explanation");
        assertThat(parent.cancel(true)).isTrue();
    }

    @Test
    void childCapturesARefThatItsParentHasClosed() throws Exception {
        Ref<Integer> length = inTask(own -> {
            Ref<Integer> reader;
            try (Ref<String> text = own.compute(() -> "x".repeat(100_000))) {
                reader = own.compute(() ->
                        own.compute(text, String::length).get() + text.get().length());
            }
            return reader.get();
        });

        assertThat(length.get()).isEqualTo(200_000);
    }

    @Test
    void refThatALongLivedParentDropsIsFreed() throws Exception {
        File blocks = directory.toFile();
        try (Dispatchery own = builder(1)
                .set("store", "shared")
                .set("store.dir", blocks.getPath())
                .start()) {
            Ref<Integer> parent = own.compute(() -> {
                int length =
                        own.compute(() -> new Random(1).ints(100_000).toArray()).get().length;
                Await.until(
                        () -> {
                            System.gc();
                            own.compute(() -> 0).close();
                            return largeFilesIn(blocks) == 0;
                        },
                        "the block's removal");
                try (Ref<int[]> kept =
                        own.compute(() -> new Random(1).ints(100_000).toArray())) {
                    return length + kept.get().length + (int) largeFilesIn(blocks);
                }
            });

            assertThat(parent.get()).isEqualTo(200_001);
            Await.until(() -> largeFilesIn(blocks) == 0, "the last block's removal");
        }
    }

    static long largeFilesIn(File folder) {
        File[] inner = folder.listFiles();
        return inner == null
                ? (folder.length() > 50_000 ? 1 : 0)
                : Arrays.stream(inner).mapToLong(SubtaskTest::largeFilesIn).sum();
    }

    @Test
    void childrenInheritWhatTheirOptionsDoNotSet() throws Exception {
        List<JobSpec> seen = new CopyOnWriteArrayList<>();
        try (Dispatchery own = builder(1).plugin(new Recorder(seen)).start()) {
            JobOptions options = JobOptions.defaults()
                    .priority(3)
                    .weight(2)
                    .group("tenant", 5)
                    .property("a", "1")
                    .property("b", "1");

            own.compute(
                            () -> own.compute(() -> 0).get()
                                    + own.compute(
                                                    () -> 0,
                                                    JobOptions.defaults()
                                                            .priority(0)
                                                            .property("b", "2")
                                                            .tries(2)
                                                            .deadline(Duration.ofDays(1))
                                                            .name("second"))
                                            .get(),
                            options)
                    .get();
        }

        assertThat(seen)
                .hasSize(3)
                .allMatch(job -> job.weight() == 2 && job.group().equals(new JobGroup("tenant", 5)));
        assertThat(seen).extracting(JobSpec::priority).containsExactly(3, 3, 0);
        assertThat(seen.get(1).properties()).isEqualTo(Map.of("a", "1", "b", "1"));
        assertThat(seen.get(2).properties()).isEqualTo(Map.of("a", "1", "b", "2"));
        assertThat(seen.get(2))
                .extracting(
                        JobSpec::name, JobSpec::deadline, job -> job.retries().tries())
                .containsExactly("second", Duration.ofDays(1), 2);
    }

    private record Recorder(List<JobSpec> seen) implements Interceptor.Provider, Interceptor {
        @Override
        public String name() {
            return "recorder";
        }

        @Override
        public Interceptor create(PluginContext context) {
            return this;
        }

        @Override
        public JobSpec onSubmit(JobSpec job) {
            seen.add(job);
            return job;
        }

        @Override
        public void intercept(TaskContext context, Attempt attempt) throws Exception {
            attempt.run();
        }
    }

    @Test
    void subtaskThatAddsToAnAccumulatorIsRefused() throws Exception {
        LongAccumulator count = cluster.longAccumulator("count");

        assertThatThrownBy(inTask(own -> own.compute(() -> {
                            count.add(1);
                            return 0;
                        })
                        .get())::get)
                .hasMessageContaining("added to an accumulator");
        inTask(own -> {
                    count.add(own.compute(() -> 5L).get());
                    return 0;
                })
                .get();

        assertThat(count.value()).isEqualTo(5);
    }

    @Test
    void subtaskReadsItsParentsBroadcast() throws Exception {
        Broadcast<String> text = cluster.broadcast("text");

        assertThat(inTask(own -> own.compute(() -> text.value()).get()).get()).isEqualTo("text");
    }

    @Test
    void refInTheValueOfTheTaskThatMadeItIsRefused() {
        assertThatThrownBy(inTask(own -> List.of(own.compute(() -> 1)))::get)
                .hasMessageContaining("ends with the task that made it");
    }

    @Test
    void clusterRefusesAllButComputeHoweverATaskReachesIt() throws Exception {
        reachedStatically = cluster;
        staticDataset = cluster.range(10, 2);

        assertThat(cluster.submit(() -> reachedStatically.compute(() -> 1).get())
                        .get())
                .isEqualTo(1);
        assertThatThrownBy(inTask(own -> own.submit(() -> 1).get())::get)
                .hasMessageContaining("a task cannot call submit");
        assertThatThrownBy(inTask(own -> reachedStatically.submit(() -> 1).get())::get)
                .hasMessageContaining("a task cannot call submit");
        assertThatThrownBy(inTask(own -> own.range(1, 1).count())::get)
                .hasMessageContaining("a task cannot call range");
        assertThatThrownBy(inTask(own -> staticDataset.count())::get)
                .hasMessageContaining("a task cannot run an action");
    }

    @Test
    void taskMayUseAClusterOfItsOwn() throws Exception {
        Ref<Long> sum = inTask(outer -> {
            try (Dispatchery inner = builder(1).start()) {
                return inner.range(10, 2).count()
                        + inner.compute(() -> Recursions.fib(inner, 5)).get();
            }
        });

        assertThat(sum.get()).isEqualTo(15);
    }
}
