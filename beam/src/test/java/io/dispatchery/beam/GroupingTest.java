package io.dispatchery.beam;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import java.util.stream.StreamSupport;
import java.util.zip.CRC32C;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.coders.VoidCoder;
import org.apache.beam.sdk.io.GenerateSequence;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.transforms.Combine;
import org.apache.beam.sdk.transforms.Count;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.GroupByKey;
import org.apache.beam.sdk.transforms.MapValues;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.Sum;
import org.apache.beam.sdk.transforms.WithKeys;
import org.apache.beam.sdk.transforms.WithTimestamps;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.apache.beam.sdk.transforms.windowing.Sessions;
import org.apache.beam.sdk.transforms.windowing.TimestampCombiner;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.util.CoderUtils;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.joda.time.Duration;
import org.joda.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each pipeline has so little memory that it spills. */
class GroupingTest {
    private static final int EVENTS = 60_000;
    private static final long GAP = 25;

    private final Pipeline pipeline = Pipelines.create("--dispatcherySettings={\"memory.managed\":\"1m\"}");

    @TempDir
    Path directory;

    /** In no order, and with gaps that later events close. */
    private static long timeOf(long event) {
        return new SplittableRandom(event).nextLong(10 * EVENTS);
    }

    private PCollection<KV<String, Long>> events() {
        return pipeline.apply(GenerateSequence.from(0).to(EVENTS))
                .apply(WithTimestamps.of(event -> Instant.ofEpochMilli(timeOf(event))))
                .apply(WithKeys.of("hot"));
    }

    private static List<String> expectedSessions() {
        long[] times =
                LongStream.range(0, EVENTS).map(GroupingTest::timeOf).sorted().toArray();
        List<String> sessions = new ArrayList<>();
        for (int from = 0, to = 1; from < times.length; to++) {
            if (to == times.length || times[to] >= times[to - 1] + GAP) {
                sessions.add(
                        times[from] + " to " + (times[to - 1] + GAP) + ": " + (to - from) + " at " + times[to - 1]);
                from = to;
            }
        }
        assertThat(sessions).hasSizeGreaterThan(1_000);
        return sessions.stream().sorted().toList();
    }

    static final class Describe extends DoFn<KV<String, Long>, String> {
        @ProcessElement
        public void process(ProcessContext context, IntervalWindow window) {
            context.output(window.start().getMillis() + " to " + window.end().getMillis() + ": "
                    + context.element().getValue() + " at "
                    + context.timestamp().getMillis());
        }
    }

    private PCollection<KV<String, Long>> sessions() {
        return events().apply(Window.<KV<String, Long>>into(Sessions.withGapDuration(Duration.millis(GAP)))
                .withTimestampCombiner(TimestampCombiner.LATEST));
    }

    @Test
    void sessionsOfAHotKeyMergeAcrossBatches() throws IOException {
        PCollection<KV<String, Long>> counts =
                sessions().apply(GroupByKey.create()).apply(Combine.groupedValues(Count.<Long>combineFn()));

        assertThat(Pipelines.run(counts.apply(ParDo.of(new Describe())), directory).stream()
                        .sorted()
                        .toList())
                .isEqualTo(expectedSessions());
    }

    @Test
    void sessionsThatAreCombinedBeforeTheShuffleComeOutTheSame() throws IOException {
        PCollection<KV<String, Long>> counts = sessions().apply(Count.perKey());

        assertThat(Pipelines.run(counts.apply(ParDo.of(new Describe())), directory).stream()
                        .sorted()
                        .toList())
                .isEqualTo(expectedSessions());
    }

    @Test
    void keysWithOneHashStayApart() throws IOException {
        Map<Long, String> byHash = new HashMap<>();
        SplittableRandom random = new SplittableRandom(1);
        String key;
        String other;
        do {
            key = Long.toHexString(random.nextLong());
            CRC32C hash = new CRC32C();
            hash.update(CoderUtils.encodeToByteArray(StringUtf8Coder.of(), (char) key.length() + key));
            other = byHash.put(hash.getValue(), key);
        } while (other == null);

        PCollection<?> groups = pipeline.apply(
                        Create.of(KV.of(key, 1), KV.of(other, 10), KV.of(key, 2), KV.of(other, 20)))
                .apply(GroupByKey.create())
                .apply(Combine.groupedValues(Sum.ofIntegers()));

        assertThat(Pipelines.run(groups, directory))
                .containsExactlyInAnyOrder("KV{" + key + ", 3}", "KV{" + other + ", 30}");
    }

    static final class CountTwice extends DoFn<KV<String, Iterable<Void>>, Long> {
        @ProcessElement
        public void process(@Element KV<String, Iterable<Void>> group, OutputReceiver<Long> output) {
            output.output(StreamSupport.stream(group.getValue().spliterator(), false)
                    .filter(Objects::isNull)
                    .count());
            output.output(StreamSupport.stream(group.getValue().spliterator(), false)
                    .filter(Objects::isNull)
                    .count());
        }
    }

    @Test
    void groupOfValuesWithEmptyEncodingsCanBeReadTwice() throws IOException {
        PCollection<Long> counts = events().apply(
                        MapValues.into(TypeDescriptors.voids()).via(event -> null))
                .setCoder(KvCoder.of(StringUtf8Coder.of(), VoidCoder.of()))
                .apply(GroupByKey.create())
                .apply(ParDo.of(new CountTwice()));

        assertThat(Pipelines.run(counts, directory)).containsExactly("60000", "60000");
    }

    static final class CheckOrder extends DoFn<KV<String, Long>, String> {
        @StateId("last")
        @SuppressWarnings("UnusedVariable") // Beam reads it.
        private final StateSpec<ValueState<KV<Long, Long>>> lastSpec =
                StateSpecs.value(KvCoder.of(VarLongCoder.of(), VarLongCoder.of()));

        @ProcessElement
        @RequiresTimeSortedInput
        public void process(@Timestamp Instant time, @StateId("last") ValueState<KV<Long, Long>> last) {
            KV<Long, Long> before = Objects.requireNonNullElse(last.read(), KV.of(0L, 0L));
            assertThat(time.getMillis()).isGreaterThanOrEqualTo(before.getKey());
            last.write(KV.of(time.getMillis(), before.getValue() + 1));
        }

        @OnWindowExpiration
        public void end(@StateId("last") ValueState<KV<Long, Long>> last, OutputReceiver<String> output) {
            output.output(last.read().getValue() + " in order");
        }
    }

    @Test
    void sortedInputComesInOrder() throws IOException {
        assertThat(Pipelines.run(events().apply(ParDo.of(new CheckOrder())), directory))
                .containsExactly("60000 in order");
    }
}
