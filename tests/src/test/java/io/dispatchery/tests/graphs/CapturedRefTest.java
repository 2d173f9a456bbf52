package io.dispatchery.tests.graphs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.event.Event.JobEnded;
import io.dispatchery.api.event.Event.JobStarted;
import io.dispatchery.api.event.JobStatus;
import io.dispatchery.client.Dataset;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Job;
import io.dispatchery.client.JobOptions;
import io.dispatchery.client.Ref;
import io.dispatchery.client.function.SerializableCallable;
import io.dispatchery.tests.support.Await;
import io.dispatchery.tests.support.Gate;
import io.dispatchery.tests.support.Heard;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CancellationException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Refs that functions capture. */
class CapturedRefTest {
    private static final int LARGE = 100_000;
    private static final Set<Object> SEEN =
            Collections.synchronizedSet(Collections.newSetFromMap(new IdentityHashMap<>()));

    @TempDir
    Path directory;

    private final Heard heard = new Heard();

    @AutoClose
    private final Dispatchery cluster = Dispatchery.builder()
            .cores(1)
            .set("executor.waiting.max", "20")
            .plugin(heard.provider())
            .start();

    private static <T> Ref<T> after(Dispatchery cluster, Gate gate, SerializableCallable<T> value) {
        return cluster.compute(
                () -> {
                    gate.await();
                    return value.call();
                },
                JobOptions.defaults().name("gated").cores(0).tries(1));
    }

    @Test
    void everyKindOfFunctionReadsARefOfAnySize() throws Exception {
        Ref<Long> small = cluster.compute(() -> 2L);
        Ref<String> large = cluster.compute(() -> "x".repeat(LARGE));
        Ref<Long> derived = cluster.compute(large, text -> (long) text.length());
        Ref<List<Long>> stored = cluster.range(LARGE, 2).collectAsync().toRef();

        assertThat(cluster.range(100_000, 100)
                        .map(n -> small.get() + large.get().length())
                        .reduce(Long::sum))
                .isEqualTo(100_000L * (LARGE + 2));
        assertThat(cluster.submit(() -> derived.isDone() ? derived.get() : -1).get())
                .isEqualTo(LARGE);
        assertThat(cluster.compute(small, n -> n + stored.get().size()).get()).isEqualTo(LARGE + 2);
        assertThat(cluster.parallelize(List.of(small, derived)).map(Ref::get).take(2))
                .containsExactly(2L, (long) LARGE);
    }

    @Test
    void answerOfOneJobFeedsTheFunctionOfAnother() {
        Dataset<Long> sales = cluster.parallelize(List.of(1L, 3L));

        Ref<Long> total = sales.reduceAsync(Long::sum).toRef();
        List<Double> shares = sales.map(sale -> (double) sale / total.get()).collect();

        assertThat(shares).containsExactly(0.25, 0.75);
    }

    @Test
    void attemptsShareOnlyAValueThatCannotChange() {
        Ref<String> text = cluster.compute(() -> "x".repeat(LARGE));
        Ref<int[]> large = cluster.compute(() -> new int[LARGE]);
        Ref<int[]> small = cluster.compute(() -> new int[1]);
        SEEN.clear();

        List<Integer> counts = cluster.range(6, 3)
                .map(n -> {
                    SEEN.add(text.get());
                    return ++large.get()[0] + ++small.get()[0];
                })
                .collect();

        assertThat(counts).containsExactly(2, 4, 2, 4, 2, 4);
        assertThat(SEEN).hasSize(1);
    }

    @Test
    void actionStartsNoTaskUntilItsRefsAreDoneEvenIfTheyAreClosed() throws Exception {
        Gate gate = Gate.in(directory, "gate");
        Job<List<Long>> job;
        try (Ref<Long> factor = after(cluster, gate, () -> 3L)) {
            job = cluster.range(1_000, 1_000).map(n -> n * factor.get()).collectAsync();
        }

        assertThat(job.explain()).contains("waiting for argument 1 of 1; \"gated\"");
        assertThat(cluster.submit(() -> "other").get()).isEqualTo("other");
        assertThat(heard.all(JobStarted.class)).hasSizeLessThanOrEqualTo(2);
        gate.open();

        assertThat(job.get()).hasSize(1_000).endsWith(2_997L);
    }

    @Test
    void whatCapturesAFailedRefFailsWithItsCause() throws Exception {
        Gate gate = Gate.in(directory, "gate");
        Ref<Long> broken = after(cluster, gate, () -> {
            throw new IOException("first");
        });
        Job<Long> early = cluster.range(4, 4).filter(n -> n < broken.get()).countAsync();
        Ref<Long> computed = cluster.compute(() -> broken.get());

        gate.open();

        assertThatThrownBy(early::get).cause().isInstanceOf(IOException.class).hasMessage("first");
        assertThatThrownBy(computed::get).cause().isInstanceOf(IOException.class);
        assertThatThrownBy(() -> cluster.range(4, 4).map(n -> broken.get()).count())
                .hasCauseInstanceOf(IOException.class);
    }

    @Test
    void actionThatWaitsForARefKeepsItsDeadlineAndCanBeCancelled() throws Exception {
        Gate never = Gate.in(directory, "never");
        Job<Long> cancelled;
        try (Ref<Long> endless = after(cluster, never, () -> 1L)) {
            cancelled = cluster.submit(() -> endless.get());
            Job<Long> late =
                    cluster.submit(() -> endless.get(), JobOptions.defaults().deadline(Duration.ofMillis(20)));
            assertThatThrownBy(late::get).hasMessageContainingAll("deadline of 20 ms", "gated");
        }

        assertThat(cancelled.cancel()).isTrue();

        assertThatThrownBy(cancelled::get).isInstanceOf(CancellationException.class);
        heard.await(JobEnded.class, end -> end.status() == JobStatus.CANCELLED);
    }

    @Test
    void cacheKeepsAClosedRefUntilItIsDropped() throws Exception {
        File blocks = directory.toFile();
        try (Dispatchery own = Dispatchery.builder()
                .set("store", "shared")
                .set("store.dir", blocks.getPath())
                .start()) {
            Dataset<Integer> lengths;
            try (Ref<int[]> large = own.compute(() -> new Random(1).ints(LARGE).toArray())) {
                lengths = own.range(2, 2).map(n -> large.get().length).cache();
            }

            assertThat(lengths.collect()).containsExactly(LARGE, LARGE);
            assertThat(SubtaskTest.largeFilesIn(blocks)).isEqualTo(1);
            lengths.uncache();
            Await.until(() -> SubtaskTest.largeFilesIn(blocks) == 0, "the block's removal");
        }
    }

    @Test
    void readingSealsAValueAndALostOneIsComputedOnTheReadersSlot() throws Exception {
        Ref<long[]> seeded = cluster.compute(() -> new Random(1).longs(LARGE).toArray());
        Ref<long[]> random = cluster.compute(() -> new Random().longs(LARGE).toArray());
        long first = cluster.submit(() -> seeded.get()[0] + 0 * random.get()[0]).get();

        cluster.driver()
                .removeExecutor(cluster.driver().cluster().executors().get(0).id(), "the test takes it");

        assertThat(cluster.submit(() -> seeded.get()[0]).get()).isEqualTo(first);
        assertThatThrownBy(random::get).hasMessageContaining("came out different");
    }

    @Test
    void misuseIsRefusedWithItsRemedy() throws Exception {
        Ref<Integer> ref = cluster.compute(() -> 1);

        assertThatThrownBy(cluster.submit(() -> {
                    ref.close();
                    return 0;
                })::get)
                .hasMessageContaining("leave that to whoever made it");
        assertThatThrownBy(cluster.range(1, 1).map(n -> ref).collect().get(0)::get)
                .hasMessageContaining("is a copy");
        try (Dispatchery other = Dispatchery.builder().start()) {
            assertThatThrownBy(other.submit(() -> ref.get())::get).hasMessageContaining("a task of its own cluster");
        }
        ref.close();
        assertThatThrownBy(() -> cluster.submit(() -> ref.get())).hasMessageContaining("is closed");
    }
}
