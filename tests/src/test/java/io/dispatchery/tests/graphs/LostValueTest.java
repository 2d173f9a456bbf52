package io.dispatchery.tests.graphs;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;
import static java.util.stream.Collectors.toUnmodifiableMap;
import static java.util.stream.Collectors.toUnmodifiableSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.job.ExecutorInfo;
import io.dispatchery.client.Completions;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Ref;
import io.dispatchery.tests.support.Processes;
import java.lang.Character.UnicodeScript;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What the loss of executors does to refs. The executors share this JVM, so the tests can count runs. */
class LostValueTest {
    private static final AtomicInteger RUNS = new AtomicInteger();

    @AutoClose
    private final Dispatchery cluster =
            Dispatchery.builder().executors(2).cores(1).start();

    @BeforeEach
    void countAnew() {
        RUNS.set(0);
    }

    private static long[] large(long seed) {
        RUNS.incrementAndGet();
        return new Random(seed).longs(10_000).toArray();
    }

    /** Waits for the refs without taking their values, and then replaces every executor. */
    private void loseAllAfter(Ref<?> ref) throws InterruptedException {
        var unused = Completions.of(List.of(ref)).take();
        for (ExecutorInfo executor : cluster.driver().cluster().executors()) {
            cluster.driver().removeExecutor(executor.id(), "the test takes it");
        }
    }

    @Test
    void lostValueIsComputedAgainFromArgumentsThatWereClosed() throws Exception {
        Ref<long[]> second;
        try (Ref<long[]> first = cluster.compute(() -> large(1))) {
            second = cluster.compute(first, numbers -> large(numbers[0]));
        }
        loseAllAfter(second);

        long[] value = second.get();

        assertThat(RUNS).hasValue(4);
        assertThat(value).isEqualTo(large(large(1)[0]));
    }

    @Test
    void smallValueIsNeverLost() throws Exception {
        Ref<Long> first = cluster.compute(cluster.<long[]>compute(() -> large(1)), numbers -> numbers[0]);
        Ref<long[]> second = cluster.compute(first, LostValueTest::large);
        first.close();
        loseAllAfter(second);

        second.get();

        assertThat(RUNS).as("the first large value once, and the second twice").hasValue(3);
    }

    @Test
    void differentRecomputationRollsBackWhatWasMadeFromIt() throws Exception {
        Ref<long[]> random = cluster.compute(() -> large(System.nanoTime()));
        Ref<Integer> hash = cluster.compute(random, Arrays::hashCode);
        Ref<Long> twice = cluster.compute(hash, h -> 2L * h);
        loseAllAfter(twice);

        Ref<Boolean> agree = cluster.compute(random, twice, (numbers, t) -> 2L * Arrays.hashCode(numbers) == t);

        assertThat(agree.get()).isTrue();
        assertThat(RUNS).hasValue(2);
        assertThat(hash.get()).isEqualTo(Arrays.hashCode(random.get()));
    }

    @Test
    void valueThatWasSeenNeverChanges() throws Exception {
        Ref<long[]> random = cluster.compute(() -> large(System.nanoTime()));
        Ref<Integer> hash = cluster.compute(random, Arrays::hashCode);
        int seen = hash.get();
        loseAllAfter(hash);

        assertThatThrownBy(cluster.compute(random, Arrays::hashCode)::get).hasMessageContaining("came out different");
        assertThatThrownBy(random::get).hasMessageContaining("came out different");
        assertThat(cluster.compute(hash, same -> same).get()).isEqualTo(seen);
    }

    @Test
    void valueThatWasSeenIsComputedAgainIfItComesOutTheSame() throws Exception {
        Ref<long[]> seeded = cluster.compute(() -> large(7));
        long[] seen = seeded.get();
        loseAllAfter(seeded);

        assertThat(cluster.compute(seeded, Arrays::hashCode).get()).isEqualTo(Arrays.hashCode(seen));
        assertThat(RUNS).hasValue(2);
    }

    @Test
    void setsAndMapsComeOutTheSameInAnotherJvm() throws Exception {
        try (Dispatchery processes = Processes.builder(1).start()) {
            Ref<List<Object>> tables = processes.compute(() -> List.of(
                    IntStream.range(0, 5_000).mapToObj(i -> "w" + i).collect(toUnmodifiableSet()),
                    IntStream.range(0, 100).boxed().collect(toUnmodifiableMap(i -> i, i -> -i)),
                    Set.of("Aa", "BB", "C#"),
                    Arrays.stream(UnicodeScript.values()).collect(toSet()),
                    Arrays.stream(UnicodeScript.values()).collect(toMap(script -> script, script -> 1))));
            List<Object> seen = tables.get();
            processes.driver().removeExecutor("1", "the test takes it");

            assertThat(processes.compute(tables, same -> same).get()).isEqualTo(seen);
        }
    }

    @Test
    void longChainOfLargeValuesIsComputedAgainOnlyFromItsLastCopyOnTheDriver() throws Exception {
        Ref<long[]> last = cluster.compute(() -> large(0));
        long expected = new Random(0).nextLong();
        for (int step = 1; step < 1_000; step++) {
            last = cluster.compute(last, numbers -> large(numbers[0]));
            expected = new Random(expected).nextLong();
        }
        loseAllAfter(last);

        assertThat(last.get()[0]).isEqualTo(expected);
        assertThat(RUNS.get()).isBetween(1_000, 1_250);
    }
}
