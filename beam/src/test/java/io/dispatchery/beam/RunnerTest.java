package io.dispatchery.beam;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.event.Event;
import io.dispatchery.api.event.Listener;
import io.dispatchery.client.Dispatchery;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.io.GenerateSequence;
import org.apache.beam.sdk.io.TextIO;
import org.apache.beam.sdk.metrics.MetricResult;
import org.apache.beam.sdk.metrics.Metrics;
import org.apache.beam.sdk.transforms.Count;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.Flatten;
import org.apache.beam.sdk.transforms.Impulse;
import org.apache.beam.sdk.transforms.Keys;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.PeriodicImpulse;
import org.apache.beam.sdk.transforms.Sum;
import org.apache.beam.sdk.transforms.ToString;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionList;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.joda.time.Duration;
import org.joda.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RunnerTest {
    private static final CountDownLatch STUCK = new CountDownLatch(1);
    private static final AtomicBoolean TORN_DOWN = new AtomicBoolean();

    @TempDir
    Path directory;

    @Test
    void unboundedTransformIsRefusedByNameBeforeAClusterStarts() {
        Pipeline counting = Pipelines.create("--dispatcheryBackend=no-such-backend");
        counting.apply("Ticks", GenerateSequence.from(0));
        Pipeline periodic = Pipelines.create("--dispatcheryBackend=no-such-backend");
        periodic.apply("Stops", PeriodicImpulse.create().stopAt(Instant.now()));
        periodic.apply("Clock", PeriodicImpulse.create());

        assertThatThrownBy(counting::run).hasMessageContaining("the transform Ticks is unbounded");
        assertThatThrownBy(periodic::run).hasMessageContaining("the transform Clock is unbounded");
    }

    @Test
    void optionsReachTheClusterWhichRefusesAnUnknownSetting() {
        Pipeline pipeline = Pipelines.create("--dispatcherySettings={\"executor.memroy\":\"1g\"}");
        pipeline.apply(Impulse.create());

        assertThatThrownBy(pipeline::run).hasMessageContaining("executor.memroy");
    }

    @Test
    void noExecutorsIsRefusedAtOnce() {
        assertThatThrownBy(Pipelines.create("--dispatcheryExecutors=0")::run)
                .hasMessageContaining("--dispatcheryExecutors must be 1 or more");
    }

    @Test
    void hostsClusterStaysOpenAndShowsTheNamesThatTheUserGave() {
        List<String> names = new CopyOnWriteArrayList<>();
        Listener listener = event -> {
            if (event instanceof Event.JobStarted job) {
                names.add(job.name());
                job.stages().forEach(stage -> names.add(stage.name()));
            }
        };
        try (Dispatchery cluster =
                Dispatchery.builder().plugin(Listener.named("names", listener)).start()) {
            Pipeline pipeline = Pipelines.on(cluster, "--jobName=nightly");
            pipeline.apply("Words", Create.of("a", "b"))
                    .apply("Tally", Count.perElement())
                    .apply("Only keys", Keys.create());

            assertThat(pipeline.run().getState()).isEqualTo(PipelineResult.State.DONE);
            assertThat(cluster.range(3, 1).count()).isEqualTo(3);
        }
        assertThat(names).startsWith("nightly", "Words > Tally", "Tally > Only keys");
    }

    static final class Stick extends DoFn<byte[], Void> {
        @ProcessElement
        public void process() throws InterruptedException {
            STUCK.countDown();
            new CountDownLatch(1).await();
        }

        @Teardown
        public void tearDown() {
            TORN_DOWN.set(true);
        }
    }

    @Test
    void cancelStopsARunningPipelineAndTearsItsFunctionsDown() throws Exception {
        Pipeline pipeline = Pipelines.create("--blockOnRun=false");
        pipeline.apply(Impulse.create()).apply(ParDo.of(new Stick()));

        PipelineResult result = pipeline.run();
        STUCK.await();

        assertThat(result.waitUntilFinish(Duration.millis(1))).isNull();
        assertThat(result.getState()).isEqualTo(PipelineResult.State.RUNNING);
        assertThat(result.cancel()).isEqualTo(PipelineResult.State.CANCELLED);
        assertThat(result.waitUntilFinish()).isEqualTo(PipelineResult.State.CANCELLED);
        assertThat(TORN_DOWN).isTrue();
    }

    static final class Swallow extends DoFn<Integer, Integer> {
        @ProcessElement
        public void process(@Element Integer number, OutputReceiver<Integer> output) {
            try {
                output.output(number);
            } catch (RuntimeException e) {
                Metrics.counter("test", "swallowed").inc();
            }
        }
    }

    @Test
    void failureNamesItsTransformEvenIfAFusedStepCatchesIt() {
        Pipeline pipeline = Pipelines.create("--blockOnRun=false");
        pipeline.apply(Create.of(0))
                .apply(ParDo.of(new Swallow()))
                .apply("Invert", MapElements.into(TypeDescriptors.integers()).via(number -> 1 / number));

        PipelineResult result = pipeline.run();

        assertThatThrownBy(result::waitUntilFinish)
                .isInstanceOf(Pipeline.PipelineExecutionException.class)
                .hasCauseInstanceOf(ArithmeticException.class)
                .hasStackTraceContaining("in the transform Invert/");
        assertThat(result.getState()).isEqualTo(PipelineResult.State.FAILED);
        assertThat(Pipelines.counter(result, "swallowed").getAttempted()).isEqualTo(4);
        assertThat(Pipelines.counter(result, "swallowed").getCommitted()).isZero();
    }

    static final class FailOnce extends DoFn<Long, Long> {
        private final String marker;

        FailOnce(Path marker) {
            this.marker = marker.toString();
        }

        @ProcessElement
        public void process(@Element Long number, OutputReceiver<Long> output) throws IOException {
            Metrics.counter("test", "seen").inc();
            if (number == 9 && Pipelines.isFirst(marker)) {
                throw new IOException("passing trouble");
            }
            output.output(number);
        }
    }

    @Test
    void retryIsAttemptedButNotCommitted() {
        Pipeline pipeline = Pipelines.create("--dispatcheryPartitions=1");
        pipeline.apply(GenerateSequence.from(0).to(100))
                .apply(ParDo.of(new FailOnce(directory.resolve("failed"))))
                .apply(ToString.elements())
                .apply(TextIO.write().to(directory.resolve("out/part").toString()));

        MetricResult<Long> seen = Pipelines.counter(pipeline.run(), "seen");

        assertThat(seen.getAttempted()).isEqualTo(110);
        assertThat(seen.getCommitted()).isEqualTo(100);
    }

    static final class AddOne extends DoFn<Integer, Integer> {
        private boolean isSetUp;

        @Setup
        public void setUp() {
            assertThat(isSetUp).isFalse();
            isSetUp = true;
        }

        @ProcessElement
        public void process(@Element Integer number, OutputReceiver<Integer> output) {
            output.output(number + 1);
        }
    }

    @Test
    void longChainOfOneFunctionRuns() throws IOException {
        PCollection<Integer> numbers = Pipelines.create().apply(Create.of(0));
        AddOne fn = new AddOne();
        for (int step = 0; step < 1_000; step++) {
            numbers = numbers.apply("Step " + step, ParDo.of(fn));
        }

        assertThat(Pipelines.run(numbers, directory)).containsExactly("1000");
    }

    static final class AddView extends DoFn<Integer, Integer> {
        @ProcessElement
        public void process(
                @Element Integer number, @SideInput("other") Integer other, OutputReceiver<Integer> output) {
            output.output(number + other);
        }
    }

    @Test
    void twoCollectionsMayBeEachOthersSideInputs() throws IOException {
        Pipeline pipeline = Pipelines.create();
        PCollection<Integer> small = pipeline.apply("Small", Create.of(1, 2));
        PCollection<Integer> large = pipeline.apply("Large", Create.of(100, 200));
        PCollection<Integer> first = small.apply(
                "First",
                ParDo.of(new AddView())
                        .withSideInput(
                                "other",
                                large.apply("Large sum", Sum.integersGlobally().asSingletonView())));
        PCollection<Integer> second = large.apply(
                "Second",
                ParDo.of(new AddView())
                        .withSideInput(
                                "other",
                                small.apply("Small sum", Sum.integersGlobally().asSingletonView())));

        assertThat(Pipelines.run(PCollectionList.of(first).and(second).apply(Flatten.pCollections()), directory))
                .containsExactlyInAnyOrder("301", "302", "103", "203");
    }
}
