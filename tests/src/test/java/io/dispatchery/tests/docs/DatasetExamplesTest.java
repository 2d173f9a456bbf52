package io.dispatchery.tests.docs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.Accumulator;
import io.dispatchery.client.Dataset;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Job;
import io.dispatchery.client.Pair;
import io.dispatchery.client.PairDataset;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The examples on the pages about datasets and keys do what those pages say. */
class DatasetExamplesTest {
    private static Dispatchery cluster;

    record Shop(String country, int number) {}

    record Sale(String country, int shop, long cents) {}

    @BeforeAll
    static void start() {
        cluster = Dispatchery.builder().cores(8).start();
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @Test
    void valuesAreAggregatedIntoSets() {
        PairDataset<String, String> visits = cluster.range(6, 3).mapToPair(n -> new Pair<>("user", "page " + n % 2));

        PairDataset<String, Set<String>> pagesByUser = visits.aggregateByKey(
                HashSet::new,
                (pages, page) -> {
                    pages.add(page);
                    return pages;
                },
                (pages, more) -> {
                    pages.addAll(more);
                    return pages;
                });

        assertThat(pagesByUser.collectAsMap()).containsExactly(entry("user", Set.of("page 0", "page 1")));
    }

    @Test
    void anAccumulatorKeepsAMaximum() {
        Dataset<String> lines = cluster.parallelize(List.of("to", "be or", "not"));

        Accumulator<Integer, Integer> longest = cluster.accumulator("longest line", () -> 0, Math::max, Math::max);
        lines.foreach(line -> longest.add(line.length()));

        assertThat(longest.value()).isEqualTo(5);
    }

    @Test
    void randomRecordsAgreeOnlyOnceCached() {
        Dataset<UUID> ids = cluster.range(100, 4).map(n -> UUID.randomUUID());
        long uncached = ids.subtract(ids).count(); // 100: each side has made its own ids
        ids.cache();
        long cached = ids.subtract(ids).count(); // 0

        assertThat(uncached).isEqualTo(100);
        assertThat(cached).isZero();
    }

    @Test
    void defaultPartitionsFollowTheInputAndTheSlots() {
        assertThat(cluster.parallelize(List.of(1, 2, 3)).partitions()).isEqualTo(3);
        assertThat(cluster.range(1_000, 2).distinct().partitions()).isEqualTo(2);
        assertThat(cluster.range(1_000, 100).distinct().partitions()).isEqualTo(100);
        assertThat(cluster.range(1_000_000, 2).distinct().partitions()).isEqualTo(8);
        assertThat(cluster.range(1_000_000_000, 2).distinct().partitions()).isEqualTo(32);
        assertThat(cluster.range(1_000_000_000, 2).repartition(3).distinct().partitions())
                .isEqualTo(3);
    }

    @Test
    void anAsynchronousActionIsAFuture() throws Exception {
        Job<Long> job = cluster.range(1_000, 4).countAsync();
        String status = job.explain();
        long count = job.get();

        assertThat(status).isNotEmpty();
        assertThat(count).isEqualTo(1_000);
    }

    @Test
    void aFunctionFindsItsTask() {
        Dataset<String> places = cluster.range(2, 2).map(n -> {
            TaskContext task = TaskContext.current().orElseThrow();
            return "partition " + task.partition() + ", attempt " + task.attemptNumber();
        });

        assertThat(places.collect()).containsExactly("partition 0, attempt 0", "partition 1, attempt 0");
        assertThat(TaskContext.current()).isEmpty();
    }

    @Test
    void aRecordIsAKeyOfSeveralFields() {
        Dataset<Sale> sales = cluster.parallelize(List.of(new Sale("de", 1, 5), new Sale("de", 1, 7)));

        Map<Shop, Long> totals = sales.mapToPair(
                        sale -> new Pair<>(new Shop(sale.country(), sale.shop()), sale.cents()))
                .reduceByKey(Long::sum)
                .collectAsMap();

        assertThat(totals).containsExactly(entry(new Shop("de", 1), 12L));
    }

    @Test
    void aJoinKeepsThePartitionsOfACachedSide() {
        PairDataset<Long, Long> table = cluster.range(10, 2).mapToPair(n -> new Pair<>(n, n));
        PairDataset<Long, Long> updates = cluster.range(10, 8).mapToPair(n -> new Pair<>(n, -n));

        PairDataset<Long, Long> placed = table.partitionBy(6).cache();
        var joined = placed.join(updates); // shuffles updates into 6 partitions, and reads placed where it is

        assertThat(joined.partitions()).isEqualTo(6);
        assertThat(joined.count()).isEqualTo(10);
        assertThat(table.partitionBy(4).cache().join(updates).partitions()).isEqualTo(4);
        assertThat(table.partitionBy(3).cache().join(updates).partitions()).isEqualTo(8);
    }
}
