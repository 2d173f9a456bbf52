package io.dispatchery.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import com.sun.management.ThreadMXBean;
import io.dispatchery.api.job.JobFailedException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The edges of the operators. Property tests compare their ordinary results with plain Java. */
class OperatorsTest extends OnLocalCluster {
    private static final AtomicInteger MAPPED = new AtomicInteger();
    private static final CountDownLatch STARTED = new CountDownLatch(1);
    private static final CountDownLatch KILLED = new CountDownLatch(1);

    private PairDataset<String, Integer> pairs(String... keys) {
        return cluster.parallelize(Arrays.asList(keys), 2).zipWithIndex().mapValues(Long::intValue);
    }

    @Test
    void datasetsWithNoRecordOrNoPartitionGiveEmptyAnswers() throws Exception {
        for (Dataset<Long> empty : List.of(cluster.range(0, 0), cluster.range(0, 3))) {
            PairDataset<Long, Long> numbered = empty.zipWithIndex();
            assertThat(numbered.fullOuterJoin(numbered).collect()).isEmpty();
            assertThat(numbered.cogroup(numbered).collect()).isEmpty();
            assertThat(numbered.countByKey()).isEmpty();
            assertThat(empty.coalesce(1).sortBy(n -> n).intersection(empty).collect())
                    .isEmpty();
            assertThat(cluster.range(2, 1).subtract(empty).collect()).containsExactlyInAnyOrder(0L, 1L);
            assertThat(empty.top(3, Comparator.naturalOrder())).isEmpty();
            assertThat(empty.aggregate(() -> 0L, Long::sum, Long::sum)).isZero();
            assertThat(empty.takeAsync(2).get()).isEmpty();
            assertThat(empty.stream()).isEmpty();
            assertThat(empty.checkpoint().collect()).isEmpty();
        }
    }

    @Test
    void badArgumentsAreRefusedAtOnce() {
        Dataset<Long> numbers = cluster.range(10, 2);
        for (double fraction : new double[] {-0.1, 10, Double.NaN}) {
            assertThatThrownBy(() -> numbers.sample(fraction, 1)).hasMessageContaining("from 0 to 1, not " + fraction);
        }
        assertThatThrownBy(() -> numbers.coalesce(0)).hasMessageContaining("number of partitions");
        assertThatThrownBy(() -> numbers.top(-1, Comparator.naturalOrder())).hasMessageContaining("-1 records");
    }

    @Test
    void outerRowsCarryTheKeyOfTheirOwnRecordAndTheirOptionalsTravel() {
        PairDataset<String, Integer> left = pairs("a", "B", null).withKeyStrategy(key -> key.toLowerCase(Locale.ROOT));

        assertThat(left.fullOuterJoin(pairs("b", "c", "C", null))
                        .distinct()
                        .cache()
                        .collect())
                .containsExactlyInAnyOrder(
                        new Pair<>("a", new Pair<>(Optional.of(0), Optional.empty())),
                        new Pair<>("B", new Pair<>(Optional.of(1), Optional.of(0))),
                        new Pair<>("c", new Pair<>(Optional.empty(), Optional.of(1))),
                        new Pair<>("C", new Pair<>(Optional.empty(), Optional.of(2))),
                        new Pair<>(null, new Pair<>(Optional.of(2), Optional.of(3))));
    }

    @Test
    void subtractAndIntersectionFollowTheKeyStrategy() {
        PairDataset<String, Integer> left = pairs("a", "B", "c").withKeyStrategy(key -> key.toLowerCase(Locale.ROOT));
        PairDataset<String, Integer> right = pairs("A", "b", "x", "c");

        assertThat(left.subtract(right).collect()).containsExactly(new Pair<>("c", 2));
        assertThat(left.intersection(right).keys().collect()).containsExactlyInAnyOrder("a", "B");
    }

    @Test
    void indexesHaveNoGapThoughTheStepBeforeThemIsRandomAndItRunsOnce() {
        LongAccumulator seen = cluster.longAccumulator("seen");
        List<Long> indexes = cluster.range(10_000, 7)
                .filter(n -> {
                    seen.add(1);
                    return n > 3000 && ThreadLocalRandom.current().nextBoolean();
                })
                .zipWithIndex()
                .values()
                .collect();

        assertThat(indexes)
                .isNotEmpty()
                .isEqualTo(LongStream.range(0, indexes.size()).boxed().toList());
        assertThat(seen.value()).isEqualTo(10_000);
    }

    @Test
    void cachedAndUnitedDatasetsAreNumberedAndCoalescedInOrder() {
        Dataset<Long> cached = cluster.range(5, 3).cache();

        assertThat(cached.union(cached).coalesce(4).collect()).containsExactly(0L, 1L, 2L, 3L, 4L, 0L, 1L, 2L, 3L, 4L);
        assertThat(cached.zipWithIndex().union(cached.zipWithIndex()).collect())
                .hasSize(10)
                .allMatch(pair -> pair.key().equals(pair.value()));
        assertThat(cached.coalesce(2).partitions()).isEqualTo(2);
        assertThat(cached.coalesce(9).partitions()).isEqualTo(3);
    }

    @Test
    void coalescedPartitionsAreEvenRunsOfNeighbours() {
        for (int partitions = 1; partitions < 7; partitions++) {
            long count = partitions;
            assertThat(cluster.range(7, 7)
                            .coalesce(partitions)
                            .mapPartitionsWithIndex((index, numbers) -> {
                                List<Pair<Long, Long>> placed = new ArrayList<>();
                                numbers.forEachRemaining(n -> placed.add(new Pair<>(n, (long) index)));
                                return placed.iterator();
                            })
                            .collect())
                    .isEqualTo(LongStream.range(0, 7)
                            .mapToObj(n -> new Pair<>(n, n * count / 7))
                            .toList());
        }
    }

    @Test
    void coalescedPartitionCostsTheSameHoweverManyOthersThereAre() {
        assertThat(bytesAllocatedByACoalescedPartition(4000))
                .isLessThan(bytesAllocatedByACoalescedPartition(40) + 4000);
    }

    /** The least that a thread allocates from one such task to its next. A task lists each block that it looks into. */
    private long bytesAllocatedByACoalescedPartition(int before) {
        List<Pair<String, Long>> readings = cluster.range(before, before)
                .filter(n -> n % 2 == 0)
                .coalesce(before / 2)
                .map(n -> new Pair<>(
                        Thread.currentThread().getName().split(" ", -1)[0],
                        ((ThreadMXBean) ManagementFactory.getThreadMXBean()).getCurrentThreadAllocatedBytes()))
                .collect();
        Map<String, Long> last = new HashMap<>();
        long least = Long.MAX_VALUE;
        for (Pair<String, Long> reading :
                readings.stream().sorted(Comparator.comparing(Pair::value)).toList()) {
            Long previous = last.put(reading.key(), reading.value());
            if (previous != null) {
                least = Math.min(least, reading.value() - previous);
            }
        }
        return least;
    }

    @Test
    void sampleDependsOnTheSeedAndDiffersBetweenPartitions() {
        Dataset<Long> places = cluster.range(2000, 2).map(n -> n % 1000);
        List<List<Long>> parts = places.sample(0.5, 1)
                .mapPartitions(records -> {
                    List<Long> part = new ArrayList<>();
                    records.forEachRemaining(part::add);
                    return List.of(part).iterator();
                })
                .collect();

        assertThat(parts.get(0)).isNotEqualTo(parts.get(1));
        assertThat(places.sample(0.5, 1).collect())
                .isEqualTo(parts.stream().flatMap(List::stream).toList())
                .isNotEqualTo(places.sample(0.5, 2).collect());
        assertThat(places.sample(0, 1).count()).isZero();
        assertThat(places.sample(1, 1).count()).isEqualTo(2000);
    }

    @Test
    void actionsCaptureARecordThatIsFilledAgain() {
        long[] holder = {0};
        Dataset<long[]> reused = cluster.range(100, 2).map(n -> {
            holder[0] = n;
            return holder;
        });

        assertThat(reused.top(2, (first, second) -> Long.compare(second[0], first[0])))
                .containsExactly(new long[] {0}, new long[] {1});
        assertThat(reused.aggregate(() -> new long[] {-1}, (kept, next) -> kept[0] < 0 ? next : kept, (a, b) -> a))
                .containsExactly(0);
    }

    @Test
    void eachActionHasAnAsynchronousForm() throws Exception {
        Dataset<Long> numbers = cluster.range(100, 20);
        LongAccumulator records = cluster.longAccumulator("records");
        LongAccumulator partitions = cluster.longAccumulator("partitions");

        assertThat(numbers.countAsync().get()).isEqualTo(100);
        assertThat(numbers.reduceAsync(Long::sum).get()).isEqualTo(4950);
        assertThat(numbers.aggregateAsync(() -> 0L, Long::sum, Long::sum).get()).isEqualTo(4950);
        assertThat(numbers.topAsync(2, Comparator.naturalOrder()).get()).containsExactly(99L, 98L);
        assertThat(numbers.foreachAsync(n -> records.add(1)).get()).isNull();
        assertThat(numbers.foreachPartitionAsync(part -> partitions.add(1)).get())
                .isNull();
        assertThat(List.of(records.value(), partitions.value())).containsExactly(100L, 20L);
        assertThat(pairs("a", "b", "a").collectAsMapAsync().get()).containsExactly(entry("a", 2), entry("b", 1));
        assertThat(pairs("a", "b", "a").countByKeyAsync().get()).containsOnly(entry("a", 2L), entry("b", 1L));
    }

    @Test
    void asynchronousTakeRunsEachPartitionThatItNeedsOnce() throws Exception {
        LongAccumulator seen = cluster.longAccumulator("seen");
        Dataset<Long> numbers = cluster.range(100, 20).map(n -> {
            seen.add(1);
            return n;
        });

        assertThat(numbers.takeAsync(25).toCompletableFuture().get())
                .isEqualTo(LongStream.range(0, 25).boxed().toList());
        assertThat(seen.value()).isEqualTo(25);
        assertThat(numbers.takeAsync(0).get()).isEmpty();
    }

    @Test
    void asynchronousTakeFailsOrIsCancelledInALaterRound() throws Exception {
        Job<List<Long>> failing = cluster.range(4, 4).map(n -> 6 / (2 - n)).takeAsync(4);
        assertThatThrownBy(failing::get)
                .isInstanceOf(ExecutionException.class)
                .hasCauseInstanceOf(ArithmeticException.class);

        Job<List<Long>> stuck = cluster.range(2, 2)
                .map(n -> {
                    if (n == 1) {
                        task().onCompletion(KILLED::countDown);
                        STARTED.countDown();
                        KILLED.await();
                    }
                    return n;
                })
                .takeAsync(2);
        STARTED.await();
        assertThat(stuck.cancel()).isTrue();
        KILLED.await();
        assertThatThrownBy(stuck::get).isInstanceOf(CancellationException.class);
    }

    @Test
    void asynchronousWriteEndsOnceItIsCommittedOrAborted(@TempDir Path directory) throws Exception {
        Job<Void> failing = cluster.range(2, 2).map(n -> 1 / n).saveAsTextFileAsync(directory);
        assertThatThrownBy(failing::get).hasCauseInstanceOf(ArithmeticException.class);
        assertThat(directory).isEmptyDirectory();

        cluster.range(3, 2).saveAsTextFileAsync(directory).get();
        assertThat(cluster.textFile(directory).collect()).containsExactly("0", "1", "2");
    }

    @Test
    void nullInPlaceOfAPairIsAClearError() {
        assertThatThrownBy(() -> cluster.range(1, 1).mapToPair(n -> null).collectAsMap())
                .isInstanceOf(JobFailedException.class)
                .hasMessageContaining("null in place of a Pair");
    }

    @Test
    void topPlacesNullAsASortDoes() {
        Dataset<Integer> numbers = cluster.parallelize(Arrays.asList(3, null, 1, null), 2);

        assertThat(numbers.top(3, Comparator.naturalOrder())).containsExactly(3, 1, null);
        assertThat(numbers.top(3, Comparator.reverseOrder())).containsExactly(null, null, 1);
    }

    @Test
    void keysWithNoOrderAreNamedAsInSourceCode() {
        assertThatThrownBy(() -> cluster.range(4, 1)
                        .mapToPair(n -> new Pair<>(new byte[1], n))
                        .sortByKey(1)
                        .count())
                .hasMessageContaining("keys of byte[] have no natural order");
    }

    @Test
    void mapsHaveOneEntryForKeysThatAreTheSame() {
        PairDataset<String, Integer> words =
                pairs("a", "B", "A", null).withKeyStrategy(key -> key.toLowerCase(Locale.ROOT));
        PairDataset<long[], Long> arrays = cluster.range(10, 3).mapToPair(n -> new Pair<>(new long[] {n % 2}, n));

        assertThat(words.collectAsMap()).containsExactly(entry("a", 2), entry("B", 1), entry(null, 3));
        assertThat(words.countByKey()).containsOnly(entry("a", 2L), entry("B", 1L), entry(null, 1L));
        assertThat(arrays.collectAsMap().values()).containsExactly(8L, 9L);
        assertThat(arrays.countByKey().values()).containsExactly(5L, 5L);
    }

    @Test
    void takeRunsAShuffleOnceAlsoBehindACacheThatItFills() {
        Dataset<Long> shuffled = cluster.range(100, 2)
                .map(n -> n + MAPPED.incrementAndGet())
                .repartition(20)
                .cache();

        assertThat(shuffled.take(100)).hasSize(100);
        assertThat(MAPPED).hasValue(100);
    }
}
