package io.dispatchery.tests.kinds;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.event.Event.JobStarted;
import io.dispatchery.api.event.StageInfo;
import io.dispatchery.api.job.Stage;
import io.dispatchery.api.task.RecordWriter;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.Broadcast;
import io.dispatchery.client.Dataset;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.JobOptions;
import io.dispatchery.client.LongAccumulator;
import io.dispatchery.client.Pair;
import io.dispatchery.client.Source;
import io.dispatchery.client.io.RecordReader;
import io.dispatchery.tests.support.Heard;
import io.dispatchery.tests.support.Kind;
import io.dispatchery.tests.support.Processes;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** A dataset feeds a stage of another kind, and such a stage feeds a dataset. */
class StagesAndDatasetsTest {
    record Sale(String shop, long cents) {}

    /** Pairs the records of two inputs. */
    private static final Kind ZIP = new Kind("zip", context -> {
        RecordWriter out = context.writeRecords();
        Iterator<Object> right = context.readRecords(1, Object.class).iterator();
        for (Object left : context.readRecords(0, Object.class)) {
            out.write(new Pair<>(left, right.next()));
        }
        return Kind.NOTHING;
    });

    /** Writes the even cents to segment 0, and the odd ones to segment 1. */
    private static final Kind SPLIT = new Kind("split", context -> {
        Iterable<Sale> sales = context.readRecords(0, Sale.class);
        for (int parity = 0; parity < 2; parity++) {
            RecordWriter out = context.writeRecords(parity);
            for (Sale sale : sales) {
                if (sale.cents() % 2 == parity) {
                    out.write(sale);
                }
            }
        }
        return Kind.NOTHING;
    });

    private static final Kind JOIN = new Kind("join", context -> {
        RecordWriter out = context.writeRecords();
        for (Sale sale : context.readRecords(0, context.partition(), Sale.class)) {
            out.write(sale);
        }
        return Kind.NOTHING;
    });

    private static final Kind TEXT = new Kind("text", context -> {
        context.output().segment(0).write('a');
        return Kind.NOTHING;
    });

    private static final Heard HEARD = new Heard();
    private static Dispatchery cluster;

    @BeforeAll
    static void start() {
        cluster = Dispatchery.builder()
                .executors(2)
                .cores(1)
                .plugin(ZIP)
                .plugin(SPLIT)
                .plugin(JOIN)
                .plugin(TEXT)
                .plugin(HEARD.provider())
                .start();
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @Test
    void oneJobRunsTheDatasetsOnBothSidesAndTheStageBetween() throws Exception {
        LongAccumulator seen = cluster.longAccumulator("seen");
        Dataset<Pair<Sale, String>> zipped;
        try (Broadcast<String> shop = cluster.broadcast("north")) {
            Dataset<Sale> sales = cluster.range(4, 3).map(n -> {
                seen.add(1);
                return new Sale(shop.value(), n);
            });
            zipped = zip(sales, cluster.parallelize(Arrays.asList("a", null, "c", "d"), 3));

            assertThat(zipped.map(pair -> pair.key().shop() + pair.key().cents() + pair.value())
                            .with(JobOptions.defaults().name("zip"))
                            .collect())
                    .containsExactly("north0a", "north1null", "north2c", "north3d");
        }

        assertThat(seen.value()).isEqualTo(4);
        assertThat(HEARD.await(JobStarted.class, job -> job.name().equals("zip"))
                        .stages())
                .extracting(StageInfo::kind)
                .containsExactly("shuffle-map", "shuffle-map", "zip", "result");
    }

    @Test
    void segmentsOfRecordsMakeAShuffle() {
        Stage sales = cluster.range(10_000, 5).map(n -> new Sale("north", n)).toStage();
        Stage split = SPLIT.stage(5).withInputs(List.of(Stage.Input.oneToOne(sales, 0)));
        Stage joined = JOIN.stage(2).withInputs(List.of(Stage.Input.allToAll(split)));

        assertThat(cluster.dataset(joined, Sale.class).map(Sale::cents).collect())
                .isEqualTo(LongStream.range(0, 10_000)
                        .map(n -> n < 5_000 ? 2 * n : 2 * (n - 5_000) + 1)
                        .boxed()
                        .toList());
    }

    @Test
    void stagesInAUnionEachReadTheirOwnRecords() {
        Dataset<Long> low = cluster.dataset(cluster.range(2, 2).toStage(), Long.class);
        Dataset<Long> high =
                cluster.dataset(cluster.range(3, 1).map(n -> n + 10).toStage(), Long.class);

        assertThat(low.union(high).union(low).collect()).containsExactly(0L, 1L, 10L, 11L, 12L, 0L, 1L);
    }

    @Test
    void stageOfADatasetHasItsNeeds() {
        Stage stage = cluster.range(2, 2)
                .with(JobOptions.defaults().label("zone", "a"))
                .toStage();

        assertThat(stage.needs().labels()).containsEntry("zone", "a");
    }

    @Test
    void stageOfADatasetPrefersTheHostsOfItsSplitsUnderAUnionToo() {
        record Hosted(List<String> preferredHosts) implements Source.Split<Long> {
            @Override
            public RecordReader<Long> open(TaskContext context) {
                return () -> null;
            }
        }
        Dataset<Long> hosted =
                cluster.read(context -> List.of(new Hosted(List.of("a", "b")), new Hosted(List.of("c"))));
        Stage stage =
                cluster.range(1, 1).union(hosted).union(cluster.range(1, 1)).toStage();

        assertThat(IntStream.range(0, 4).mapToObj(stage::preferredHosts))
                .containsExactly(List.of(), List.of("a", "b"), List.of("c"), List.of());
    }

    @Test
    void optionsOfADatasetHoldForTheJobsBeyondItsStage() {
        Dataset<Long> first = cluster.range(1, 1).with(JobOptions.defaults().property("user", "alice"));

        assertThat(zip(first, cluster.range(1, 1))
                        .map(pair -> Processes.task().properties().get("user"))
                        .collect())
                .containsExactly("alice");
    }

    @Test
    void iterationThroughAStageKeepsOnlyItsLastRoundsOnTheHeap() throws Exception {
        Processes.runInHeap("96m", Iteration.class);
    }

    static final class Iteration {
        private Iteration() {}

        public static void main(String[] arguments) {
            try (Dispatchery small = Dispatchery.builder().cores(1).start()) {
                Dataset<Long> state = small.range(1, 1);
                for (int round = 0; round < 120; round++) {
                    byte[] weights = new byte[1 << 20];
                    Stage stage = state.map(n -> n + weights.length).toStage();
                    Dataset<Long> next = small.dataset(stage, Long.class).cache();
                    next.count();
                    state.uncache();
                    state = next;
                }
                assertThat(state.collect()).containsExactly(120L << 20);
            }
        }
    }

    @Test
    void recordOfAnotherTypeFailsTheJobWithBothNames() {
        assertThatThrownBy(cluster.dataset(cluster.range(1, 1).toStage(), String.class)::count)
                .hasMessageContaining("holds a java.lang.Long, but is read as records of java.lang.String");
    }

    @Test
    void outputThatIsNotRecordsFailsTheJob() {
        assertThatThrownBy(cluster.dataset(TEXT.stage(1), String.class)::count)
                .hasMessageContaining("write them with TaskContext.writeRecords");
    }

    private static <A, B> Dataset<Pair<A, B>> zip(Dataset<A> left, Dataset<B> right) {
        List<Stage.Input> inputs =
                List.of(Stage.Input.oneToOne(left.toStage(), 0), Stage.Input.oneToOne(right.toStage(), 0));
        return cluster.dataset(ZIP.stage(left.partitions()).withInputs(inputs), Pair.class);
    }
}
