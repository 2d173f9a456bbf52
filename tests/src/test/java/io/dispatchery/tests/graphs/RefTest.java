package io.dispatchery.tests.graphs;

import static io.dispatchery.tests.support.Processes.task;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.event.AttemptStatus;
import io.dispatchery.api.event.Event.AttemptEnded;
import io.dispatchery.api.event.Event.JobStarted;
import io.dispatchery.client.Broadcast;
import io.dispatchery.client.Completions;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.JobOptions;
import io.dispatchery.client.LongAccumulator;
import io.dispatchery.client.Ref;
import io.dispatchery.client.function.SerializableCallable;
import io.dispatchery.tests.support.Await;
import io.dispatchery.tests.support.Gate;
import io.dispatchery.tests.support.Heard;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Refs while no executor is lost. */
class RefTest {
    private static final int LARGE = 100_000;

    @TempDir
    Path directory;

    private final Heard heard = new Heard();

    @AutoClose
    private final Dispatchery cluster =
            Dispatchery.builder().executors(2).cores(2).plugin(heard.provider()).start();

    private <T> Ref<T> after(Gate gate, T value) {
        return cluster.compute(
                () -> {
                    gate.await();
                    return value;
                },
                JobOptions.defaults().name("gated"));
    }

    @Test
    void argumentsArriveInOrderWhateverTheirSize() throws Exception {
        Ref<String> small = cluster.compute(() -> "a");
        Ref<String> large = cluster.compute(() -> "b".repeat(LARGE));
        Ref<String> larger = cluster.compute(small, large, (a, b) -> a + b + b);
        Ref<String> none = cluster.compute(large, b -> null);

        Ref<List<Integer>> lengths = cluster.compute(
                List.of(small, large, none, larger, large),
                all -> all.stream()
                        .map(text -> text == null ? -1 : text.length())
                        .toList());

        assertThat(lengths.get()).containsExactly(1, LARGE, -1, 2 * LARGE + 1, LARGE);
        assertThat(larger.get()).isEqualTo("a" + "b".repeat(2 * LARGE)).isSameAs(larger.get());
        assertThat(none.get()).isNull();
    }

    @Test
    void signaturesInferWhatUsersWrite() throws Exception {
        List<Ref<Integer>> scores = List.of(cluster.compute(() -> 3), cluster.compute(() -> 5));

        Ref<Integer> best = cluster.compute(scores, all -> Collections.max(all));

        assertThat(best.toCompletableFuture().get()).isEqualTo(5);
        assertThat(cluster.compute(scores, Collections::min).get()).isEqualTo(3);
    }

    @Test
    void nobodySeesAnotherAttemptsChangesToAnArgument() throws Exception {
        for (int length : List.of(1, LARGE)) {
            Ref<int[]> zeros = cluster.compute(() -> new int[length]);
            zeros.get()[0] = 100;
            for (int reader = 0; reader < 8; reader++) {
                assertThat(cluster.compute(zeros, zeros, (a, b) -> ++a[0] + ++b[0])
                                .get())
                        .isEqualTo(2);
            }
        }
    }

    @Test
    void largeValueThatCannotChangeIsDecodedOnceOnEachExecutor() throws Exception {
        Ref<String> text = cluster.compute(() -> "x".repeat(LARGE));

        List<Ref<Map.Entry<String, Integer>>> seen = IntStream.range(0, 40)
                .mapToObj(reader -> cluster.<String, Map.Entry<String, Integer>>compute(
                        text, value -> Map.entry(task().executorId(), System.identityHashCode(value))))
                .toList();

        assertThat(cluster.compute(
                                seen,
                                all -> all.stream()
                                        .distinct()
                                        .map(Map.Entry::getKey)
                                        .toList())
                        .get())
                .doesNotHaveDuplicates();
    }

    /** It is not serializable, so the serializer reads its encoding back to see that the copy equals it. */
    static final class Plain {
        int number;

        @Override
        public boolean equals(Object other) {
            return other instanceof Plain plain && plain.number == number;
        }

        @Override
        public int hashCode() {
            return number;
        }
    }

    @Test
    void largeValuesArriveWholeHoweverTheyAreEncoded() throws Exception {
        List<SerializableCallable<Object>> values = List.of(
                () -> "é".repeat(LARGE),
                () -> "a".repeat(LARGE) + "\u20ac",
                () -> new ArrayList<>(List.of("a".repeat(2 * LARGE), new Plain())));

        for (SerializableCallable<Object> value : values) {
            Ref<Object> made = cluster.compute(value);
            assertThat(cluster.compute(made, same -> same).get())
                    .isEqualTo(made.get())
                    .isEqualTo(value.call());
        }
    }

    @Test
    void functionRunsBesideItsLargestArgument() throws Exception {
        cluster.awaitExecutors(2, Await.PATIENCE);
        for (int round = 0; round < 6; round++) {
            Ref<String> large = cluster.compute(() -> task().executorId() + " ".repeat(LARGE));
            Ref<String> larger = cluster.compute(() -> task().executorId() + " ".repeat(2 * LARGE));

            assertThat(cluster.compute(large, larger, (a, b) -> b.strip().equals(task().executorId()))
                            .get())
                    .isTrue();
        }
    }

    @Test
    void failureReachesEveryDependentWithItsFirstCause() {
        Gate gate = Gate.in(directory, "go");
        Ref<Integer> failing = cluster.compute(after(gate, 1), one -> {
            throw new IOException("no such model");
        });
        Ref<Integer> last = failing;
        for (int step = 0; step < 20_000; step++) {
            last = cluster.compute(last, n -> n + 1);
        }
        Ref<Integer> early = last;

        assertThatThrownBy(() -> early.get(gate.open() ? 2 : 0, TimeUnit.MINUTES))
                .isInstanceOf(ExecutionException.class)
                .hasMessageContainingAll("lacks an argument", "lambda at RefTest.java:", "no such model")
                .hasCauseInstanceOf(IOException.class);
        assertThatThrownBy(cluster.compute(early, n -> n)::get)
                .hasCauseInstanceOf(IOException.class)
                .message()
                .containsOnlyOnce("lacks an argument");
    }

    @Test
    void closedOrCancelledRefIsStillComputedForThoseThatWaitForIt() throws Exception {
        Gate gate = Gate.in(directory, "go");
        Ref<String> first = after(gate, "x".repeat(LARGE));
        Ref<Integer> second = cluster.compute(first, String::length);

        assertThat(first.cancel(true)).isTrue();
        gate.open();

        assertThat(second.get()).isEqualTo(LARGE);
        assertThatThrownBy(first::get).isInstanceOf(CancellationException.class);
        assertThatThrownBy(() -> cluster.compute(first, String::length)).hasMessageContaining("was cancelled");
        assertThat(second.cancel(true)).isFalse();
        second.close();
        assertThatThrownBy(second::get).hasMessageContaining("is closed");
    }

    @Test
    void cancellingTheLastReaderKillsWhatOnlyItNeeded() throws Exception {
        Gate started = Gate.in(directory, "started");
        Ref<Boolean> endless = cluster.compute(() -> started.open() && new CountDownLatch(1).await(1, TimeUnit.HOURS));
        Ref<Boolean> middle = cluster.compute(endless, same -> same);
        Ref<Boolean> last = cluster.compute(middle, same -> same);
        started.await();
        endless.close();
        middle.close();
        assertThat(last.explain()).contains("waiting for argument 1 of 1", "running stage");

        last.cancel(true);

        heard.await(AttemptEnded.class, end -> end.status() == AttemptStatus.KILLED);
    }

    @Test
    void refWhoseHandleIsDroppedStillRuns() throws Exception {
        Gate gate = Gate.in(directory, "go");
        Gate ran = Gate.in(directory, "ran");
        var unused = cluster.compute(after(gate, 1), one -> ran.open());
        unused = null;

        System.gc();
        gate.open();

        ran.await();
        assertThat(ran.isOpen()).isTrue();
    }

    @Test
    void explanationNamesTheMissingArgument() throws Exception {
        Gate gate = Gate.in(directory, "go");
        Ref<Integer> there = cluster.compute(() -> 1);
        there.get();
        Ref<Integer> sum = cluster.compute(there, cluster.compute(after(gate, -2), Math::abs), Integer::sum);

        assertThat(sum.explain()).startsWith("waiting for argument 2 of 2; \"Math::abs\" waits for \"gated\": ");
        assertThatThrownBy(() -> sum.get(1, TimeUnit.MILLISECONDS)).isInstanceOf(TimeoutException.class);
        gate.open();
        assertThat(sum.get()).isEqualTo(3);
        assertThat(sum.explain()).isEqualTo("succeeded");
        heard.await(JobStarted.class, job -> job.name().equals("Integer::sum"));
    }

    @Test
    void refsAreTakenAsTheyComplete() throws Exception {
        List<Gate> gates = List.of(Gate.in(directory, "a"), Gate.in(directory, "b"));
        Completions<Integer> completions = Completions.of(List.of(after(gates.get(0), 0), after(gates.get(1), 1)));
        List<Integer> order = new ArrayList<>();

        assertThat(completions.poll(1, TimeUnit.MILLISECONDS)).isNull();
        gates.get(1).open();
        for (Ref<Integer> ref : completions) {
            order.add(ref.get());
            if (ref.get() == 1) {
                completions.add(cluster.compute(ref, one -> 2));
            } else {
                gates.get(0).open();
            }
        }

        assertThat(order).containsExactly(1, 2, 0);
    }

    @Test
    void actionGivesARefOfAnySize() throws Exception {
        Ref<Long> count = cluster.range(LARGE, 4).countAsync().toRef();
        Ref<List<Long>> all = cluster.range(LARGE, 4).collectAsync().toRef();
        Ref<Long> failed =
                cluster.range(1, 1).filter(n -> 1 / n > 0).countAsync().toRef();

        assertThat(cluster.compute(count, all, (n, list) -> list.get((int) (n - 1)))
                        .get())
                .isEqualTo(LARGE - 1);
        assertThat(all.get()).hasSize(LARGE);
        assertThatThrownBy(cluster.compute(failed, n -> n)::get).hasCauseInstanceOf(ArithmeticException.class);
    }

    @Test
    void functionKeepsItsBroadcastWhileItWaitsAndCountsBeforeItIsDone() throws Exception {
        Gate gate = Gate.in(directory, "go");
        LongAccumulator total = cluster.longAccumulator("total");
        Ref<Long> sum;
        try (Broadcast<Long> forty = cluster.broadcast(40L)) {
            sum = cluster.compute(after(gate, 2L), two -> {
                total.add(forty.value() + two);
                return two;
            });
        }
        gate.open();

        assertThat(sum.get()).isEqualTo(2);
        assertThat(total.value()).isEqualTo(42);
    }

    @Test
    void closingTheClusterFailsWhatWaitsAndRefusesMore() throws Exception {
        Ref<String> large = cluster.compute(() -> "x".repeat(LARGE));
        Ref<Integer> small = cluster.compute(() -> 1);
        cluster.compute(large, small, (a, b) -> 0).get();
        Ref<Integer> waiting = cluster.compute(after(Gate.in(directory, "never"), 1), n -> n);

        cluster.close();

        assertThat(small.get()).isEqualTo(1);
        assertThatThrownBy(waiting::get).hasMessageContaining("closed");
        assertThatThrownBy(large::get).hasMessageContaining("closed");
        assertThatThrownBy(() -> cluster.compute(() -> 1)).isInstanceOf(DispatcheryException.class);
    }

    @Test
    void refOfAnotherClusterIsRefused() {
        try (Dispatchery other = Dispatchery.builder().start()) {
            assertThatThrownBy(() -> cluster.compute(other.compute(() -> 1), n -> n))
                    .hasMessageContaining("belongs to another cluster");
        }
    }
}
