package io.dispatchery.cli.terminal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.event.AttemptInfo;
import io.dispatchery.api.event.AttemptStatus;
import io.dispatchery.api.event.Event;
import io.dispatchery.api.event.StageInfo;
import io.dispatchery.api.metrics.Measurements;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class ProgressBarsTest {
    private final ByteArrayOutputStream terminal = new ByteArrayOutputStream();
    private final ProgressBars bars = new ProgressBars(new PrintStream(terminal, false, UTF_8));

    @Test
    void eachRunningStageHasABarUntilItEnds() {
        show(started(1, "split"));
        show(started(2, "count"));

        assertThat(show(ended(1500, AttemptStatus.SUCCEEDED)))
                .contains("split                    [======                  ] 1/4  1.5 s")
                .contains("count                    [                        ] 0/4  1.5 s");
        assertThat(show(ended(1700, AttemptStatus.FAILED))).contains("1/4  1.7 s  1 failed");
        assertThat(show(new Event.StageEnded(at(1800), 1, true))).doesNotContain("split");
        assertThat(show(new Event.StageEnded(at(1801), 2, true))).isEqualTo("\033[J");
    }

    @Test
    void aLineErasesTheBarsBeforeItIsPrinted() {
        PrintStream err = new PrintStream(ProgressBars.erasedByWrites(terminal), true, UTF_8);
        err.print("before\n");
        new ProgressBars(err).add(new Event.JobWaiting(at(0), 1, "no executor"));
        err.print("one\n");
        err.print("two\n");

        assertThat(terminal.toString(UTF_8))
                .startsWith("before\n")
                .contains("job 1 waits")
                .endsWith("\033[Jone\ntwo\n");
    }

    @Test
    void aQuickStageDrawsNothing() {
        assertThat(show(started(1, "split"))).isEmpty();
        assertThat(show(ended(150, AttemptStatus.SUCCEEDED))).isEmpty();
        assertThat(show(new Event.StageEnded(at(150), 1, true))).isEmpty();
    }

    @Test
    void aWaitingJobShowsItsReasonAsText() {
        assertThat(show(new Event.JobWaiting(at(0), 3, "no \033[2Jgpu\nhere")))
                .contains("job 3 waits: no  [2Jgpu here");
    }

    private String show(Event event) {
        terminal.reset();
        bars.add(event);
        return terminal.toString(UTF_8);
    }

    private static Event started(long stage, String name) {
        return new Event.StageStarted(at(0), 0, new StageInfo(stage, name, "result", 4, List.of()), 4);
    }

    private static Event ended(long millis, AttemptStatus status) {
        AttemptInfo attempt = new AttemptInfo(millis, 0, 1, 0, 0, "1", AttemptInfo.Purpose.FIRST);
        return new Event.AttemptEnded(at(millis), attempt, status, "", Measurements.NONE);
    }

    private static Instant at(long millis) {
        return Instant.ofEpochMilli(millis);
    }
}
