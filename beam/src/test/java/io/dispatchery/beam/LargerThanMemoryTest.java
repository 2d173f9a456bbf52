package io.dispatchery.beam;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.client.Dispatchery;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.StreamSupport;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.GenerateSequence;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.Filter;
import org.apache.beam.sdk.transforms.FlatMapElements;
import org.apache.beam.sdk.transforms.GroupByKey;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.MapKeys;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.Values;
import org.apache.beam.sdk.transforms.View;
import org.apache.beam.sdk.transforms.WithKeys;
import org.apache.beam.sdk.transforms.WithTimestamps;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.Sessions;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionView;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.joda.time.Duration;
import org.joda.time.Instant;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Groups and side inputs of twice an executor's heap. */
@Tag("large")
class LargerThanMemoryTest {
    private static final int COUNT = 1_000_000;
    private static Dispatchery cluster;

    @TempDir
    Path directory;

    @BeforeAll
    static void start() {
        cluster = Dispatchery.builder()
                .backend("process")
                .executors(1)
                .cores(2)
                .set("executor.memory", "128m")
                .start();
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    private static String text(long number) {
        return number + "-".repeat(250);
    }

    private static PCollection<KV<Long, String>> pairs(Pipeline pipeline) {
        return pipeline.apply("Numbers", GenerateSequence.from(0).to(COUNT))
                .apply(MapElements.into(TypeDescriptors.kvs(TypeDescriptors.longs(), TypeDescriptors.strings()))
                        .via(number -> KV.of(number, text(number))));
    }

    private static long sumOf(Iterable<String> texts) {
        return StreamSupport.stream(texts.spliterator(), false)
                .mapToLong(text -> Long.parseLong(text.substring(0, text.indexOf('-'))))
                .sum();
    }

    @Test
    void groupCanBeReadTwice() throws IOException {
        PCollection<Long> sums = pairs(Pipelines.on(cluster))
                .apply(Values.create())
                .apply(WithKeys.of("hot"))
                .apply(GroupByKey.create())
                .apply(
                        "Sum",
                        FlatMapElements.into(TypeDescriptors.longs())
                                .via(group -> List.of(sumOf(group.getValue()), sumOf(group.getValue()))));

        assertThat(Pipelines.run(sums, directory)).containsExactly("499999500000", "499999500000");
    }

    @Test
    void sessionsOfOneKeyNeedNotFitTogether() throws IOException {
        PCollection<Long> total = pairs(Pipelines.on(cluster))
                .apply(WithTimestamps.of(
                        pair -> Instant.ofEpochMilli(pair.getKey() % 10_000 * 1_000 + pair.getKey() / 10_000)))
                .apply(Values.create())
                .apply(WithKeys.of("hot"))
                .apply(Window.into(Sessions.withGapDuration(Duration.millis(10))))
                .apply(GroupByKey.create())
                .apply("Sum", MapElements.into(TypeDescriptors.longs()).via(group -> sumOf(group.getValue())));

        List<String> sums = Pipelines.run(total, directory);

        assertThat(sums).hasSize(10_000);
        assertThat(sums.stream().mapToLong(Long::parseLong).sum()).isEqualTo(499_999_500_000L);
    }

    static final class UseViews extends DoFn<Long, String> {
        @ProcessElement
        public void process(
                @Element Long number,
                @SideInput("map") Map<Long, String> map,
                @SideInput("list") List<String> list,
                OutputReceiver<String> output) {
            assertThat(map.get(7 * number)).isEqualTo(7 * number < COUNT ? text(7 * number) : null);
            if (number == 0) {
                Iterator<String> inTurn = list.iterator();
                for (int i = 0; i < 1_000; i++) {
                    assertThat(list.get(i)).isEqualTo(inTurn.next());
                }
                output.output(map.size() + " " + list.size() + " " + sumOf(list) + " "
                        + list.get(COUNT - 1).endsWith("-"));
            }
        }
    }

    @Test
    void mapAndListSideInputsCanBeSearchedAndIterated() throws IOException {
        Pipeline pipeline = Pipelines.on(cluster);
        PCollection<KV<Long, String>> pairs = pairs(pipeline);
        PCollection<String> report = pipeline.apply(GenerateSequence.from(0).to(COUNT / 5))
                .apply(ParDo.of(new UseViews())
                        .withSideInput("map", pairs.apply(View.asMap()))
                        .withSideInput("list", pairs.apply(Values.create()).apply(View.asList())));

        assertThat(Pipelines.run(report, directory)).containsExactly("1000000 1000000 499999500000 true");
    }

    static final class LookUp extends DoFn<KV<Long, String>, Long> {
        @ProcessElement
        public void process(
                @Element KV<Long, String> pair,
                @SideInput("map") Map<Long, Iterable<String>> map,
                OutputReceiver<Long> output) {
            assertThat(map.keySet()).containsExactlyInAnyOrder(0L, 1L, 2L);
            output.output(sumOf(map.get(pair.getKey() % 3)));
        }
    }

    @Test
    void windowsOfASideInputStayApart() throws IOException {
        PCollection<KV<Long, String>> windowed = pairs(Pipelines.on(cluster))
                .apply(WithTimestamps.of(pair -> Instant.ofEpochMilli(pair.getKey())))
                .apply(Window.into(FixedWindows.of(Duration.millis(30))));
        PCollectionView<Map<Long, Iterable<String>>> view = windowed.apply(
                        MapKeys.into(TypeDescriptors.longs()).via(key -> key % 3))
                .setCoder(windowed.getCoder())
                .apply(View.asMultimap());
        PCollection<Long> sums = windowed.apply(Filter.by(pair -> pair.getKey() == 0 || pair.getKey() == 30_001))
                .apply(ParDo.of(new LookUp()).withSideInput("map", view));

        assertThat(Pipelines.run(sums, directory)).containsExactlyInAnyOrder("135", "300145");
    }
}
