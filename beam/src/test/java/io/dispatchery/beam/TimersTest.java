package io.dispatchery.beam;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.beam.sdk.coders.ListCoder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.io.GenerateSequence;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.TimeDomain;
import org.apache.beam.sdk.state.Timer;
import org.apache.beam.sdk.state.TimerSpec;
import org.apache.beam.sdk.state.TimerSpecs;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.WithKeys;
import org.apache.beam.sdk.values.KV;
import org.joda.time.Duration;
import org.joda.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TimersTest {
    @TempDir
    Path directory;

    /** Buffers its input until the window's end, and then gives one element an hour. */
    @SuppressWarnings("UnusedVariable") // Beam reads the specs.
    static final class Throttle extends DoFn<KV<String, Long>, Long> {
        @StateId("buffer")
        private final StateSpec<ValueState<List<Long>>> bufferSpec = StateSpecs.value(ListCoder.of(VarLongCoder.of()));

        @TimerId("end")
        private final TimerSpec endSpec = TimerSpecs.timer(TimeDomain.EVENT_TIME);

        @TimerId("next")
        private final TimerSpec nextSpec = TimerSpecs.timer(TimeDomain.PROCESSING_TIME);

        private final boolean stops;

        Throttle(boolean stops) {
            this.stops = stops;
        }

        @ProcessElement
        public void process(
                @Element KV<String, Long> pair,
                @StateId("buffer") ValueState<List<Long>> buffer,
                @TimerId("end") Timer end) {
            List<Long> all = Objects.requireNonNullElseGet(buffer.read(), ArrayList::new);
            all.add(pair.getValue());
            buffer.write(all);
            end.set(Instant.EPOCH);
        }

        @OnTimer("end")
        public void end(@TimerId("next") Timer next) {
            next.offset(Duration.standardHours(1)).setRelative();
        }

        @OnTimer("next")
        public void next(
                @StateId("buffer") ValueState<List<Long>> buffer,
                @TimerId("next") Timer next,
                OutputReceiver<Long> output) {
            List<Long> rest = buffer.read();
            if (!rest.isEmpty()) {
                output.output(rest.remove(rest.size() - 1));
                buffer.write(rest);
            }
            if (!rest.isEmpty() || !stops) {
                next.offset(Duration.standardHours(1)).setRelative();
            }
        }
    }

    private List<String> throttle(boolean stops) throws IOException {
        return Pipelines.run(
                Pipelines.create()
                        .apply(GenerateSequence.from(0).to(20_000))
                        .apply(WithKeys.of("key"))
                        .apply("Throttle", ParDo.of(new Throttle(stops))),
                directory);
    }

    @Test
    void timersFireWithoutAWaitUntilNoneIsLeft() throws IOException {
        assertThat(Set.copyOf(throttle(true))).hasSize(20_000);
    }

    @Test
    void timerThatAlwaysSetsItselfAgainIsNamed() {
        assertThatThrownBy(() -> throttle(false))
                .hasMessageContaining("the processing-time timer ts-next keeps being set")
                .hasStackTraceContaining("in the transform Throttle");
    }
}
