package io.dispatchery.task.shuffle;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.metrics.Metric;
import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.api.task.TaskInput;
import io.dispatchery.task.shuffle.key.ContentKeys;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.AbstractMap.SimpleEntry;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Map.Entry;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.function.BiFunction;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ShuffleTest {
    private static final long NONE = 0;
    private static final long PLENTY = 1L << 30;

    private final List<Attempt> attempts = new ArrayList<>();

    @TempDir
    Path scratch;

    @Test
    void spillingChangesNoByteOfTheMapOutput() throws Exception {
        List<Entry<Long, String>> records = records(30_000, i -> entry(i * 31, "v".repeat((int) (i % 300))));
        Attempt roomy = map(Shuffle.byHash(7, null), records, PLENTY);
        Attempt tight = map(Shuffle.byHash(7, null), records, NONE);

        assertThat(roomy.spilled()).isZero();
        assertThat(tight.spilled()).isPositive();
        for (int segment = 0; segment < 7; segment++) {
            assertThat(tight.segment(segment)).isNotEmpty().isEqualTo(roomy.segment(segment));
        }
        assertThat(tight.metrics).containsEntry(Metric.RECORDS_OUT, 30_000L);
    }

    @Test
    void fewRecordsForManyReducersWriteFewSegments() throws Exception {
        Shuffle<Long, Long, Long> shuffle = Shuffle.byHash(10_000, null);
        List<Entry<Long, Long>> records = records(10, i -> entry(i, i));
        Attempt producer = map(shuffle, records, NONE);

        assertThat(producer.segments).hasSizeBetween(1, 10);
        assertThat(reduce(shuffle, List.of(producer), NONE)).containsExactlyInAnyOrderElementsOf(records);
    }

    @Test
    void recordsOfEveryLengthSurviveSpillAndSort() throws Exception {
        List<Entry<Long, String>> records = new ArrayList<>();
        for (int length : new int[] {0, 122, 123, 124, 125, 16_378, 16_379, 16_380, 70_000, 262_136, 3_000_000}) {
            for (long key = 3; key > 0; key--) {
                records.add(entry(key, "x".repeat(length)));
            }
        }
        List<Entry<Long, String>> sorted = sort(Comparator.naturalOrder(), 1, List.of(records), NONE);

        records.sort(Entry.comparingByKey());
        assertThat(sorted.equals(records)).isTrue();
    }

    @Test
    void partitionOutOfRangeIsRefused() {
        Shuffle<Long, Long, Long> shuffle = Shuffle.by(4, (key, partitions) -> key.intValue() % partitions);

        assertThatThrownBy(() -> map(shuffle, List.of(entry(-3L, 0L)), PLENTY))
                .isInstanceOf(PermanentFailureException.class)
                .hasMessageContaining("partition -3")
                .hasMessageContaining("0 to 3");
    }

    @Test
    void aggregationKeepsTheOrderOfValuesAndOfKeysWhetherOrNotItSpills() throws Exception {
        List<Entry<Long, String>> records = records(90_000, i -> entry(i * 7919 % 30_000, i + ","));
        Shuffle<Long, String, String> shuffle = Shuffle.aggregating(1, null, new Fold<>(String::concat));
        List<Entry<Long, String>> roomy = reduce(shuffle, List.of(map(shuffle, records, PLENTY)), PLENTY);
        List<Entry<Long, String>> tight = reduce(shuffle, List.of(map(shuffle, records, NONE)), NONE);

        assertThat(last().spilled()).isPositive();
        assertThat(tight).isEqualTo(roomy).hasSize(30_000);
        assertThat(tight.stream().collect(Collectors.toMap(Entry::getKey, Entry::getValue)))
                .isEqualTo(records.stream().collect(Collectors.toMap(Entry::getKey, Entry::getValue, String::concat)));
    }

    @Test
    void repeatedKeysAreCombinedBeforeTheyTravel() throws Exception {
        Shuffle<Long, Long, Long> shuffle = Shuffle.aggregating(3, null, new Fold<>(Long::sum));
        Attempt producer = map(shuffle, records(50_000, i -> entry(i % 100, 1L)), PLENTY);

        assertThat(producer.metrics).containsEntry(Metric.RECORDS_OUT, 100L);
    }

    @ParameterizedTest
    @ValueSource(longs = {NONE, PLENTY})
    void valuesThatResultsWouldKeepTravelUnfoldedAndStayInOrder(long reducerMemory) throws Exception {
        Shuffle<Long, Long, List<Long>> shuffle = Shuffle.aggregating(2, null, new Listing());
        long hashOfFreeSlots = (Long) ContentKeys.keyOf(0, Long.class);
        List<Entry<Long, Long>> records =
                records(150_000, i -> entry(i % 1_000 == 0 ? hashOfFreeSlots : i * 7919 % 17_000 + i / 3 % 2, i));
        Attempt few = map(shuffle, records.subList(0, 50), PLENTY);
        Attempt many = map(shuffle, records.subList(50, 149_000), PLENTY);
        Attempt fewAgain = map(shuffle, records.subList(149_000, 150_000), PLENTY);
        List<Entry<Long, List<Long>>> lists = reduce(shuffle, List.of(few, many, fewAgain), reducerMemory);

        assertThat(many.metrics.get(Metric.RECORDS_OUT)).isGreaterThan(100_000);
        Map<Long, List<Long>> expected = records.stream()
                .collect(
                        Collectors.groupingBy(Entry::getKey, Collectors.mapping(Entry::getValue, Collectors.toList())));
        assertThat(lists.stream()
                        .collect(Collectors.toMap(Entry::getKey, Entry::getValue))
                        .equals(expected))
                .isTrue();
        Shuffle<Long, Long, Long> sums = Shuffle.aggregating(2, null, new Fold<>(Long::sum));
        assertThat(lists.stream().map(Entry::getKey).toList())
                .isEqualTo(reduce(sums, List.of(map(sums, records, PLENTY)), PLENTY).stream()
                        .map(Entry::getKey)
                        .toList());
    }

    @Test
    void resultsThatHaveStoppedGrowingAreStillCombined() throws Exception {
        Shuffle<Long, Set<Long>, Set<Long>> shuffle = Shuffle.aggregating(1, null, new Fold<>((all, more) -> {
            all.addAll(more);
            return all;
        }));
        Attempt producer =
                map(shuffle, records(60_000, i -> entry(i / 3, new HashSet<>(Set.of(Math.min(1, i % 3))))), PLENTY);

        assertThat(producer.metrics).containsEntry(Metric.RECORDS_OUT, 20_000L);
    }

    @Test
    void tableCopesWithKeysAndResultsOfMixedClasses() throws Exception {
        Shuffle<Object, Object, Object> shuffle =
                Shuffle.aggregating(1, null, new Fold<>((first, second) -> first + "+" + second));
        long twinOfOne = 1 + 0x9E3779B97F4A7C15L;
        assertThat(new Keys<>(null, Attempt.SERIALIZER).hash(twinOfOne))
                .isEqualTo(new Keys<>(null, Attempt.SERIALIZER).hash(1));
        List<Entry<Object, Object>> records =
                List.of(entry(twinOfOne, 5L), entry(2L, 6L), entry(1, 7L), entry(2L, 0.5), entry(1, 8));

        assertThat(reduce(shuffle, List.of(map(shuffle, records, PLENTY)), PLENTY))
                .containsExactlyInAnyOrder(entry(twinOfOne, 5L), entry(2L, "6+0.5"), entry(1, "7+8"));
    }

    @Test
    void keyWhoseHashMarksAFreeSlotIsAKeyLikeAnyOther() throws Exception {
        Shuffle<Object, Long, Long> shuffle = Shuffle.aggregating(1, null, new Fold<>(Long::sum));
        Object zero = ContentKeys.keyOf(0, Long.class);
        Object one = ContentKeys.keyOf(1, Long.class);
        List<Entry<Object, Long>> records = List.of(entry(one, 1L), entry(zero, 2L), entry(one, 4L), entry(zero, 8L));

        assertThat(reduce(shuffle, List.of(map(shuffle, records, PLENTY)), PLENTY))
                .containsExactlyInAnyOrder(entry(one, 5L), entry(zero, 10L));
    }

    @Test
    void keysWithOneHashStayApart() throws Exception {
        Shuffle<Colliding, Long, List<Long>> shuffle = Shuffle.grouping(2, null);
        List<Entry<Colliding, Long>> records = records(6, i -> entry(new Colliding(i % 3), i));
        Keys<Colliding> keys = new Keys<>(null, Attempt.SERIALIZER);
        assertThat(keys.hash(new Colliding(0))).isEqualTo(keys.hash(new Colliding(1)));

        assertThat(reduce(shuffle, List.of(map(shuffle, records, PLENTY)), PLENTY))
                .containsExactly(
                        entry(new Colliding(0), List.of(0L, 3L)),
                        entry(new Colliding(1), List.of(1L, 4L)),
                        entry(new Colliding(2), List.of(2L, 5L)));
    }

    @Test
    void groupLargerThanMemoryIsReadFromDiskAndTravelsAsAList() throws Exception {
        Shuffle<String, Long, List<Long>> shuffle = Shuffle.grouping(1, null);
        List<Long> expected = records(200_000, i -> i);
        Attempt producer = map(shuffle, records(200_000, i -> entry("key", i)), NONE);
        List<Long> group = reduce(shuffle, List.of(producer), NONE).get(0).getValue();

        assertThat(group.equals(expected)).isTrue();
        assertThat(group.get(123_456)).isEqualTo(123_456);
        assertThatThrownBy(() -> group.add(1L)).hasMessageContaining("kept on disk");
        assertThat(Attempt.SERIALIZER.deserialize(Attempt.SERIALIZER.serialize(group)))
                .isInstanceOf(ArrayList.class)
                .matches(expected::equals);
    }

    @Test
    void joinKeyLargerThanMemoryGivesEveryMatch() throws Exception {
        Shuffle<Long, Long, Long> shuffle = Shuffle.byHash(1, null);
        Attempt left = map(shuffle, List.of(entry(1L, 10L), entry(2L, 0L), entry(1L, 20L)), NONE);
        Attempt right = map(shuffle, records(150_000, i -> entry(i < 100_000 ? 1 : i, i)), NONE);
        HashPartition<Long> partition = new HashPartition<>(attempt(NONE).context, Attempt.SERIALIZER, null);
        JoinReader<Long, Long, Long> join = partition.join(
                JoinType.INNER,
                partition.shuffled(Attempt.outputOf(List.of(left)).read(0)),
                partition.shuffled(Attempt.outputOf(List.of(right)).read(0)));

        List<Long> matches = new ArrayList<>();
        while (join.next()) {
            matches.add(join.key() * join.value() * 1_000_000 + join.rightValue());
        }
        assertThat(matches.equals(records(200_000, i -> (i / 100_000 + 1) * 10_000_000 + i % 100_000)))
                .isTrue();
    }

    @Test
    void sortIsStableThroughSeveralMergePasses() throws Exception {
        List<Entry<String, Long>> records = records(150_000, i -> entry("one long prefix " + i * 7919 % 5000, i));
        List<Entry<String, Long>> sorted = sort(Comparator.naturalOrder(), 1, List.of(records), NONE);

        assertThat(last().spilled()).isGreaterThan(records.size() * 36L);
        records.sort(Entry.comparingByKey());
        assertThat(sorted.equals(records)).isTrue();
        try (Stream<Path> files = Files.list(scratch)) {
            assertThat(files).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {NONE, PLENTY})
    void stringsThatShareAnyStartAreSortedInEachOrder(long memory) throws Exception {
        List<String> starts = List.of("", "https://example.com/", "https://example.com/😀/", "x".repeat(600));
        Random random = new Random(1);
        List<Entry<String, Long>> records = records(
                20_000,
                i -> new SimpleEntry<>(
                        i % 999 == 1
                                ? null
                                : starts.get(random.nextInt(4)) + random.nextInt(20) + "/the/same/\uFFFF/"
                                        + Character.toString(0xFFF0 + random.nextInt(40)),
                        i));
        for (Comparator<String> order : List.of(
                Comparator.<String>naturalOrder(), Comparator.<String>reverseOrder(), Sorting.codePointOrder())) {
            List<Entry<String, Long>> expected = new ArrayList<>(records);
            expected.sort(Entry.comparingByKey(Sorting.orderOf(order)));

            assertThat(sort(order, 1, List.of(records), memory).equals(expected))
                    .isTrue();
        }
    }

    @Test
    void rangesAreEvenAlsoForSortedInputOfUnevenPartitions() throws Exception {
        List<Entry<Long, Long>> records = records(100_000, i -> entry(i, i));
        List<List<Entry<Long, Long>>> parts =
                List.of(records.subList(0, 1000), List.of(), records.subList(1000, 100_000));

        assertThat(sort(Comparator.naturalOrder(), 5, parts, PLENTY).equals(records))
                .isTrue();
        assertThat(attempts.subList(attempts.size() - 5, attempts.size()))
                .allSatisfy(reducer ->
                        assertThat(reducer.metrics.get(Metric.RECORDS_IN)).isBetween(15_000L, 25_000L));
    }

    @Test
    void sampleStaysSmallWithManyPartitions() throws Exception {
        Attempt sampler = attempt(PLENTY);
        sampler.partitions = 10_000;
        sample(
                new Sorting<Long, Long>(10_000, Comparator.naturalOrder(), 0)
                        .sampler(sampler.context, Attempt.SERIALIZER),
                records(50_000, i -> entry(i, i)));

        assertThat(sampler.metrics.get(Metric.RECORDS_OUT)).isBetween(5L, 40L);
    }

    @Test
    void failedSpillNamesTheDirectoryAndFailsTheAttemptEvenIfCaught() {
        Path missing = scratch.resolve("gone");
        Attempt attempt = new Attempt(missing, NONE);
        Shuffle<Long, Long, Long> shuffle = Shuffle.byHash(2, null);

        assertThatThrownBy(() ->
                        write(shuffle.writer(attempt.context, Attempt.SERIALIZER), records(99_999, i -> entry(i, i))))
                .hasMessageContaining("cannot spill to " + missing)
                .hasMessageContaining("scratch.dir");
        assertThatThrownBy(attempt::end).hasMessageContaining("cannot spill to " + missing);
    }

    @Test
    void killedReducerStops() throws Exception {
        Shuffle<Long, Long, List<Long>> shuffle = Shuffle.grouping(1, null);
        TaskInput input = Attempt.outputOf(List.of(map(shuffle, records(10, i -> entry(i, i)), PLENTY)));
        Attempt reducer = attempt(PLENTY);
        PairReader<Long, List<Long>> reader = shuffle.reader(reducer.context, Attempt.SERIALIZER, input.read(0));
        reducer.killed = true;

        assertThatThrownBy(reader::next).isInstanceOf(CancellationException.class);
    }

    @AfterEach
    void endAttempts() throws Exception {
        for (Attempt attempt : attempts) {
            attempt.end();
        }
    }

    private <K, V> List<Entry<K, V>> sort(Comparator<K> order, int ranges, List<List<Entry<K, V>>> parts, long memory)
            throws Exception {
        Sorting<K, V> sorting = new Sorting<>(ranges, order, 0);
        List<Attempt> samplers = new ArrayList<>();
        for (List<Entry<K, V>> part : parts) {
            Attempt sampler = attempt(memory);
            sampler.partition = samplers.size();
            sampler.partitions = parts.size();
            sample(sorting.sampler(sampler.context, Attempt.SERIALIZER), part);
            samplers.add(sampler);
        }
        Attempt bounds = attempt(memory);
        sorting.chooseBounds(bounds.context, Attempt.SERIALIZER, Attempt.outputOf(samplers));
        List<Attempt> producers = new ArrayList<>();
        for (List<Entry<K, V>> part : parts) {
            Attempt producer = attempt(memory);
            producer.input = Attempt.outputOf(List.of(bounds));
            write(sorting.writer(producer.context, Attempt.SERIALIZER), part);
            producers.add(producer);
        }
        return reduce(sorting, producers, memory);
    }

    private <K, V> Attempt map(Shuffle<K, V, ?> shuffle, List<Entry<K, V>> records, long memory) throws Exception {
        Attempt attempt = attempt(memory);
        write(shuffle.writer(attempt.context, Attempt.SERIALIZER), records);
        assertThat(attempt.reserved()).isZero();
        return attempt;
    }

    private <K, R> List<Entry<K, R>> reduce(Shuffle<K, ?, R> shuffle, List<Attempt> producers, long memory)
            throws Exception {
        List<Entry<K, R>> results = new ArrayList<>();
        for (int partition = 0; partition < shuffle.partitions(); partition++) {
            InputStream segment = Attempt.outputOf(producers).read(partition);
            PairReader<K, R> reader = shuffle.reader(attempt(memory).context, Attempt.SERIALIZER, segment);
            while (reader.next()) {
                results.add(new SimpleEntry<>(reader.key(), reader.value()));
            }
        }
        return results;
    }

    private static <K, V> void write(PairWriter<K, V> writer, List<Entry<K, V>> records) throws Exception {
        for (Entry<K, V> record : records) {
            writer.write(record.getKey(), record.getValue());
        }
        writer.finish();
    }

    private static <K, V> void sample(Sampler<K> sampler, List<Entry<K, V>> records) throws IOException {
        for (Entry<K, V> record : records) {
            if (sampler.wantsNext()) {
                sampler.add(record.getKey());
            }
        }
        sampler.finish();
    }

    private static <T> List<T> records(int count, LongFunction<T> record) {
        return LongStream.range(0, count).mapToObj(record).collect(Collectors.toCollection(ArrayList::new));
    }

    private Attempt attempt(long memory) {
        attempts.add(new Attempt(scratch, memory));
        return last();
    }

    private Attempt last() {
        return attempts.get(attempts.size() - 1);
    }

    private record Fold<V>(BiFunction<V, V, V> function) implements Aggregation<V, V> {
        @Override
        public V first(V value) {
            return value;
        }

        @Override
        public V add(V result, V value) {
            return function.apply(result, value);
        }

        @Override
        public V merge(V earlier, V later) {
            return function.apply(earlier, later);
        }

        @Override
        public boolean isCheapToStart() {
            return true;
        }
    }

    private record Listing() implements Aggregation<Long, List<Long>> {
        @Override
        public List<Long> first(Long value) {
            return add(new ArrayList<>(), value);
        }

        @Override
        public List<Long> add(List<Long> result, Long value) {
            result.add(value);
            return result;
        }

        @Override
        public List<Long> merge(List<Long> earlier, List<Long> later) {
            earlier.addAll(later);
            return earlier;
        }
    }

    private record Colliding(long id) implements Serializable {
        @Override
        public boolean equals(Object other) {
            return other instanceof Colliding that && that.id - id == 0;
        }

        @Override
        public int hashCode() {
            return 1;
        }
    }
}
