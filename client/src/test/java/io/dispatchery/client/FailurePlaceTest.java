package io.dispatchery.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.dispatchery.api.job.JobFailedException;
import io.dispatchery.api.job.Stage;
import io.dispatchery.client.function.SerializableFunction;
import io.dispatchery.client.io.RecordReader;
import io.dispatchery.client.plan.Fragment;
import io.dispatchery.client.plan.Operators;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;

/** A failure names the step that threw, the line that added it, and the record. */
class FailurePlaceTest extends OnLocalCluster {
    private static final AtomicInteger POSITIONS_ASKED = new AtomicInteger();

    @TempDir
    Path directory;

    private static String reason(Executable job) {
        return assertThrows(JobFailedException.class, job).getMessage();
    }

    /** The end of the job's reason, with each line of this file as HERE. */
    private static String place(Executable job) {
        String reason = reason(job);
        return reason.substring(reason.lastIndexOf("; in ") + 2).replaceAll("FailurePlaceTest\\.java:\\d+", "HERE");
    }

    private static int nextLine() {
        return new Throwable().getStackTrace()[1].getLineNumber() + 1;
    }

    private static long refuse(long bad, long number) {
        if (number == bad) {
            throw new IllegalStateException("refused");
        }
        return number;
    }

    /** The numbers from 1, each on the line with that number. */
    private static String lines(int count, String ending) {
        return IntStream.rangeClosed(1, count).mapToObj(n -> n + ending).collect(Collectors.joining());
    }

    private Path file(String name, String text) throws IOException {
        return Files.writeString(directory.resolve(name), text);
    }

    @Test
    void reasonEndsWithStepAndLineAndTheCauseIsTheUsersOwn() throws IOException {
        Path file = file("sales.txt", lines(1233, "\n") + "x,secret\n1\n");
        Dataset<String> cells = cluster.textFile(file).map(text -> text.split(",", -1)[0]);
        int line = nextLine();
        Dataset<Integer> numbers = cells.map(Integer::parseInt);

        assertThatThrownBy(numbers.filter(n -> n > 0)::count)
                .hasMessageEndingWith("NumberFormatException: For input string: \"x\"; in map at FailurePlaceTest.java:"
                        + line + ", on line 1,234 of " + file)
                .hasMessageNotContaining("secret")
                .cause()
                .isExactlyInstanceOf(NumberFormatException.class)
                .hasMessage("For input string: \"x\"")
                .hasNoSuppressedExceptions();
    }

    @Test
    void functionThatTwoStepsShareIsBlamedOnTheOneThatThrewHoweverOftenItCame() {
        SerializableFunction<Long, Long> next = n -> refuse(100, n) + 1;
        Dataset<Long> numbers = cluster.range(1, 1);
        for (int i = 0; i < 100; i++) {
            numbers = numbers.map(i >= 0 ? next : n -> n);
        }
        int line = nextLine();
        Dataset<Long> last = numbers.map(next);

        assertThat(reason(last::count)).endsWith(":" + line + ", on record 1 of partition 0 of range");
    }

    @Test
    void lambdaThatIsWrittenInItsCallKeepsItsLine() {
        List<String> labels = new ArrayList<>();
        Dataset<Long> numbers = cluster.range(1, 1);
        int line = 0;
        for (int i = 0; i < 100; i++) {
            line = nextLine();
            numbers = numbers.map(n -> refuse(99, n) + 1);
            labels.add(lastLabel(numbers));
        }

        assertThat(reason(numbers::count)).endsWith(":" + line + ", on record 1 of partition 0 of range");
        assertThat(labels.get(99)).isSameAs(labels.get(98));
    }

    private static String lastLabel(Dataset<Long> mapped) {
        Fragment<Long> planned = mapped.session.plan(mapped.options, planner -> planner.fragment(mapped.node));
        return ((Operators.Mapped<?, ?>) planned.operator()).step();
    }

    @Test
    void stagesThatDifferOnlyInTheirLinesHaveOneCodeId() {
        SerializableFunction<Long, Long> same = n -> n;
        Stage first = cluster.range(1, 1).map(same).repartition(2).toStage();
        Stage second = cluster.range(1, 1).map(same).repartition(2).toStage();

        assertThat(second.codeId()).isEqualTo(first.codeId());
        assertThat(second.name()).isEqualTo(first.name());
    }

    @Test
    void framesOfTheJdkAreNoCallSite() {
        SerializableFunction<Long, Long> first = n -> refuse(0, n);
        Dataset<Long> numbers = cluster.range(1, 1);

        assertThat(place(Optional.of(first).map(numbers::map).orElseThrow()::count))
                .startsWith("in map at HERE,");
    }

    @Test
    void lineIsTrueInEverySplit() throws IOException {
        for (String ending : List.of("\n", "\r\n", "\r")) {
            Path file = file("numbers.txt", "\uFEFF" + lines(12, ending));
            for (int partitions : new int[] {1, 3, 50}) {
                Dataset<Long> numbers =
                        cluster.textFile(List.of(file), UTF_8, partitions).map(Long::parseLong);
                for (long bad : new long[] {1, 5, 6, 12}) {
                    assertThat(place(numbers.filter(n -> refuse(bad, n) > 0)::count))
                            .isEqualTo("in filter at HERE, on line " + bad + " of " + file);
                }
            }
        }
    }

    @Test
    void smallAndCompressedFilesOfOnePartitionEachCountTheirOwnLines() throws IOException {
        file("a.txt", "0\n0\n");
        Path packed = directory.resolve("b.txt.gz");
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(packed))) {
            out.write(lines(9000, "\n").getBytes(UTF_8));
        }
        Path last = file("c.txt", "0\n-1");
        Dataset<String> all =
                cluster.read(TextFiles.source(directory).withFileNames(), 1).map(Pair::value);

        assertThat(place(all.map(text -> refuse(8000, Long.parseLong(text)))::count))
                .endsWith("on line 8,000 of " + packed);
        assertThat(place(() -> all.map(text -> refuse(-1, Long.parseLong(text))).take(10_000)))
                .endsWith("on line 2 of " + last);
        assertThat(place(cluster.read(TextFiles.wholeFiles(last)).map(whole -> refuse(0, 0))::count))
                .endsWith("on record 1 of " + last);
    }

    @Test
    void otherSourcesGivePartitionAndPosition() throws IOException {
        Dataset<Long> numbers = cluster.range(20, 4);
        Path file = file("more.txt", "20\n21\n");
        Dataset<Long> union = numbers.union(cluster.textFile(file).map(Long::parseLong));

        assertThat(placeOf(12, numbers)).isEqualTo("record 3 of partition 2 of range");
        assertThat(placeOf(8, cluster.parallelize(List.of(5L, 6L, 7L, 8L), 2)))
                .isEqualTo("record 2 of partition 1 of parallelize");
        assertThat(placeOf(12, numbers.filter(n -> n != 10).cache())).isEqualTo("record 2 of partition 2 of the cache");
        assertThat(placeOf(12, numbers.map(n -> n).checkpoint()))
                .isEqualTo("record 3 of partition 2 of the checkpoint");
        assertThat(placeOf(17, numbers.coalesce(2))).isEqualTo("record 8 of partition 1 of coalesce at HERE");
        assertThat(placeOf(12, numbers.zipWithIndex().values()))
                .isEqualTo("record 3 of partition 2 of zipWithIndex at HERE");
        assertThat(placeOf(12, numbers.sortBy(n -> -n, 1))).isEqualTo("record 8 of partition 0 of sortBy at HERE");
        assertThat(placeOf(12, union)).isEqualTo("record 3 of partition 2 of range");
        assertThat(placeOf(21, union)).isEqualTo("line 2 of " + file);
    }

    /** The record on which a map throws, whether its records are pushed or pulled. */
    private static String placeOf(long bad, Dataset<Long> numbers) {
        Dataset<Long> refusing = numbers.map(n -> refuse(bad, n));
        String place = place(refusing::count);
        assertThat(place(refusing.mapPartitions(all -> all)::count))
                .isEqualTo(place)
                .startsWith("in map at HERE, on ");
        return place.substring("in map at HERE, on ".length());
    }

    @Test
    void flatMapIsBlamedForItsLazyResultsAndNotForLaterSteps() {
        Dataset<Long> lazy = cluster.range(9, 1)
                .flatMap(n -> () -> Stream.of(n, n).map(m -> refuse(6, m)).iterator());

        assertThat(place(lazy::count)).isEqualTo("in flatMap at HERE, on record 7 of partition 0 of range");
        assertThat(place(() -> lazy.take(99))).isEqualTo(place(lazy::count));
        assertThat(placeOf(4, lazy)).isEqualTo("record 5 of partition 0 of range");
        assertThat(place(() -> lazy.foreach(n -> refuse(4, n))))
                .isEqualTo("in foreach at HERE, on record 5 of partition 0 of range");
    }

    @Test
    void flatMapToPairIsBlamedUnderItsOwnName() {
        PairDataset<Long, Long> pairs = cluster.range(9, 1).flatMapToPair(n -> List.of(new Pair<>(n, refuse(6, n))));

        assertThat(place(pairs::count)).isEqualTo("in flatMapToPair at HERE, on record 7 of partition 0 of range");
    }

    private static Iterator<Long> firstFive(Iterator<Long> all) {
        return List.of(all.next(), all.next(), all.next(), all.next(), all.next())
                .iterator();
    }

    @Test
    void stepsThatMayReadAheadSayAtOrBefore() throws IOException {
        Path file = file("numbers.txt", lines(9, "\n"));
        Dataset<Long> numbers = cluster.textFile(file).map(Long::parseLong);
        String fifth = " at HERE, at or before line 5 of " + file;

        assertThat(place(numbers.mapPartitions(all -> firstFive(all)).map(n -> refuse(2, n))::count))
                .isEqualTo("in map" + fifth);
        assertThat(place(numbers.mapPartitions(
                        all -> List.of(refuse(1, firstFive(all).next())).iterator())::count))
                .isEqualTo("in mapPartitions" + fifth);
        assertThat(place(() ->
                        numbers.foreachPartition(all -> refuse(1, firstFive(all).next()))))
                .isEqualTo("in foreachPartition" + fifth);
        assertThat(place(() -> numbers.foreachPartition(all -> refuse(0, 0))))
                .isEqualTo("in foreachPartition at HERE, in partition 0");
        assertThat(place(() -> numbers.top(20, (a, b) -> Long.compare(refuse(2, a), refuse(2, b)))))
                .isEqualTo("in top at HERE, at or before record 9 of partition 0 of textFile numbers.txt at HERE");
    }

    @Test
    void failureThatIsThrownAgainLaterGetsNoLaterLine() throws IOException {
        Dataset<Long> numbers =
                cluster.textFile(file("numbers.txt", lines(9, "\n"))).map(text -> refuse(3, Long.parseLong(text)));

        assertThat(place(() -> numbers.foreachPartition(all -> {
                    try {
                        firstFive(all);
                    } catch (IllegalStateException e) {
                        all.next();
                        throw new IOException("later", e);
                    }
                })))
                .isEqualTo("in map at HERE, on record 3 of partition 0 of textFile numbers.txt at HERE");
    }

    @Test
    void functionsOfActionsAreSteps() {
        Dataset<Long> numbers = cluster.range(10, 2).map(n -> n);
        String third = " at HERE, on record 3 of partition 1 of range";

        assertThat(place(() -> numbers.reduce((a, b) -> refuse(7, b)))).isEqualTo("in reduce" + third);
        assertThat(place(() -> numbers.aggregate(() -> 0L, (a, b) -> refuse(7, b), Long::sum)))
                .isEqualTo("in aggregate" + third);
        assertThat(place(() -> numbers.write(
                        TextFiles.sink(directory.resolve("out")).partitionedBy("k", n -> refuse(7, (Long) n)))))
                .isEqualTo("in saveAsTextFile at HERE, at or before record 3 of partition 1 of range");
    }

    @Test
    void keyedStepsNameARecordOnlyWhileTheyAreGivenIt() {
        PairDataset<Long, Long> pairs = cluster.range(10, 2).mapToPair(n -> new Pair<>(0L, n));
        PairDataset<Long, Long> placed = pairs.partitionBy(1);

        assertThat(place(pairs.reduceByKey((a, b) -> refuse(7, b))::count))
                .isEqualTo("in reduceByKey at HERE, on record 3 of partition 1 of range");
        assertThat(place(pairs.aggregateByKey(() -> 0L, Long::sum, (a, b) -> refuse(0, 0), 1)::count))
                .isEqualTo("in aggregateByKey at HERE, in partition 0");
        assertThat(place(placed.reduceByKey((a, b) -> refuse(7, b), 1)::count))
                .isEqualTo("in reduceByKey at HERE, at or before record 8 of partition 0 of partitionBy at HERE");
        assertThat(place(pairs.groupByKeySorted((a, b) -> Long.compare(refuse(a, a), b), 1)::count))
                .isEqualTo("in groupByKeySorted at HERE, in partition 0");
        assertThat(place(pairs.values().sorted((a, b) -> Long.compare(refuse(a, a), b), 2)::count))
                .isEqualTo("in sorted at HERE, in partition 0");
        assertThat(place(pairs.values().sortBy(n -> refuse(7, n), 2)::count))
                .isEqualTo("in sortBy at HERE, on record 3 of partition 1 of range");
    }

    @Test
    void sidesOfAJoinAndItsRowsHavePositionsOfTheirOwn() {
        PairDataset<Long, Long> left =
                cluster.range(4, 1).mapToPair(n -> new Pair<>(0L, n)).partitionBy(1);
        PairDataset<Long, Long> right =
                cluster.range(1, 1).mapToPair(n -> new Pair<>(0L, n)).partitionBy(1);

        assertThat(place(left.mapValues(n -> refuse(2, n)).cogroup(right, 1)::count))
                .isEqualTo("in mapValues at HERE, on record 3 of partition 0 of partitionBy at HERE");
        assertThat(placeOf(1, left.join(right, 1).map(row -> row.value().key())))
                .isEqualTo("record 2 of partition 0 of join at HERE");
    }

    @Test
    void recordThatCannotTravelIsNamedUnlessItWasHeldBack() {
        PairDataset<Long, Object> pairs =
                cluster.range(5, 1).mapToPair(n -> new Pair<>(n, n == 3 ? Thread.currentThread() : n));
        PairDataset<Long, List<Object>> heldBack = cluster.range(20_000, 1)
                .mapToPair(n -> new Pair<>(n, n))
                .aggregateByKey(
                        ArrayList::new,
                        (all, n) -> {
                            all.add(n == 3 ? Thread.currentThread() : n);
                            return all;
                        },
                        (a, b) -> a);

        assertThat(place(pairs.groupByKey()::count))
                .isEqualTo("in groupByKey at HERE, on record 4 of partition 0 of range");
        assertThat(place(pairs::collect)).isEqualTo("in collect, on record 4 of partition 0 of range");
        assertThat(place(heldBack::count)).startsWith("in aggregateByKey at HERE, at or before record ");
    }

    /** The numbers from 1 to 5. */
    private static Source<Long> source(long unreadable, boolean knowsPosition) {
        Source.Split<Long> split = context -> new RecordReader<>() {
            private long last;

            @Override
            public Long read() {
                return last == 5 ? null : refuse(unreadable, ++last);
            }

            @Override
            public String describePosition() throws IOException {
                POSITIONS_ASKED.incrementAndGet();
                if (!knowsPosition) {
                    throw new IOException("unknown");
                }
                return "offset " + last;
            }
        };
        return context -> List.of(split);
    }

    @Test
    void readerOfTheUsersMaySayWhereItIs() {
        assertThat(placeOf(4, cluster.read(source(0, true)))).isEqualTo("offset 4");
        assertThat(placeOf(4, cluster.read(source(0, false)))).isEqualTo("record 4 of partition 0 of read at HERE");
        assertThat(place(cluster.read(source(4, true)).mapPartitions(all -> all)::count))
                .isEqualTo("in read at HERE, in partition 0");
    }

    @Test
    void failureThatAFunctionCatchesIsUnwrappedAndCostsNoSearch() {
        POSITIONS_ASKED.set(0);
        Dataset<String> caught = cluster.read(source(0, true))
                .map(n -> refuse(2, n))
                .mapPartitions(all -> List.of(assertThrows(IllegalStateException.class, () -> firstFive(all))
                                .getMessage())
                        .iterator());

        assertThat(caught.collect()).containsExactly("refused");
        assertThat(POSITIONS_ASKED).hasValue(0);
    }
}
