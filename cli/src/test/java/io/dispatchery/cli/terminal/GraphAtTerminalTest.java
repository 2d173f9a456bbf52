package io.dispatchery.cli.terminal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.event.AttemptInfo;
import io.dispatchery.api.event.AttemptStatus;
import io.dispatchery.api.event.Event;
import io.dispatchery.api.event.JobStatus;
import io.dispatchery.api.event.StageInfo;
import io.dispatchery.api.metrics.Measurements;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class GraphAtTerminalTest {
    private final ByteArrayOutputStream terminal = new ByteArrayOutputStream();
    private final ProgressBars bars = new ProgressBars(new PrintStream(terminal, false, UTF_8));
    private final Summary summary = new Summary();
    private Instant now = Instant.EPOCH;

    @Test
    void eachFunctionHasOneBarUntilItsCallsHaveEnded() {
        for (int job = 0; job < 5; job++) {
            submit(job, job < 4 ? "train" : "score", 1);
        }
        tell(new Event.JobWaiting(now, 4, "no gpu"));
        run(0, "train", 1, JobStatus.FAILED);
        assertThat(terminal.size()).isZero();

        now = now.plusMillis(1_500);
        tell(new Event.ExecutorReported(now, "1", 0, Map.of()));
        assertThat(terminal.toString(UTF_8))
                .containsOnlyOnce("train")
                .contains("train                    [======                  ] 1/4  1.5 s  1 failed\r\n")
                .contains("score                    [                        ] 0/1  1.5 s  waits: no gpu");

        terminal.reset();
        for (int job = 1; job < 5; job++) {
            tell(new Event.JobEnded(now, job, JobStatus.CANCELLED, "", ""));
        }
        assertThat(terminal.toString(UTF_8)).isEqualTo("\033[J");
    }

    @Test
    void theSummaryCountsCallsAndNotTheReadsOfTheirValues() {
        for (int job = 0; job < 3; job++) {
            submit(job, "train", 1);
            run(job, "train", 1, job == 0 ? JobStatus.FAILED : JobStatus.SUCCEEDED);
        }
        submit(3, "get", 0);
        run(3, "get", 0, JobStatus.SUCCEEDED);

        assertThat(summary.line()).contains("3 calls of 1 function in 0.0 s; 1 call failed, 1 attempt failed");
    }

    private void submit(long job, String name, int cores) {
        tell(new Event.JobStarted(now, job, name, List.of(stage(job, name, cores)), Map.of()));
    }

    private void run(long job, String name, int cores, JobStatus status) {
        AttemptInfo attempt = new AttemptInfo(job, job, job, 0, 0, "1", AttemptInfo.Purpose.FIRST);
        tell(new Event.StageStarted(now, job, stage(job, name, cores), 1));
        tell(new Event.AttemptLaunched(now, attempt));
        tell(new Event.AttemptEnded(now, attempt, AttemptStatus.valueOf(status.name()), "", Measurements.NONE));
        tell(new Event.StageEnded(now, job, status == JobStatus.SUCCEEDED));
        tell(new Event.JobEnded(now, job, status, "", ""));
    }

    private static StageInfo stage(long id, String name, int cores) {
        return new StageInfo(id, name, "value", 1, List.of(), cores);
    }

    private void tell(Event event) {
        bars.add(event);
        summary.add(event);
    }
}
