package io.dispatchery.console.log;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.event.AttemptInfo;
import io.dispatchery.api.event.AttemptStatus;
import io.dispatchery.api.event.Event;
import io.dispatchery.api.event.JobStatus;
import io.dispatchery.api.event.Listener;
import io.dispatchery.api.event.OutputLine;
import io.dispatchery.api.event.StageInfo;
import io.dispatchery.api.job.ExecutorInfo;
import io.dispatchery.api.metrics.Measurements;
import io.dispatchery.api.metrics.Metric;
import io.dispatchery.console.Script;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A sample of each version of the format is kept. Users have such logs, so never change a line of one. */
class FormatTest {
    private static final StageInfo SPLIT = new StageInfo(10, "split", "shuffle-map", 2, List.of());
    private static final AttemptInfo FIRST = new AttemptInfo(100, 1, 10, 0, 0, "1", AttemptInfo.Purpose.FIRST);
    private static final Map<Metric, Long> METRICS = Map.ofEntries(
            Map.entry(Metric.QUEUE_NANOS, 1L),
            Map.entry(Metric.RUN_NANOS, 2L),
            Map.entry(Metric.CPU_NANOS, 3L),
            Map.entry(Metric.GC_NANOS, 4L),
            Map.entry(Metric.RECORDS_IN, 5L),
            Map.entry(Metric.RECORDS_OUT, 6L),
            Map.entry(Metric.BYTES_IN, 7L),
            Map.entry(Metric.BYTES_OUT, 8L),
            Map.entry(Metric.FETCH_WAIT_NANOS, 9L),
            Map.entry(Metric.SPILLED_BYTES, 10L),
            Map.entry(Metric.PEAK_MEMORY_BYTES, 11L));

    private static final List<Event> VERSION_1 = List.of(
            new Event.ApplicationStarted(at(1), "app-1", "crème \"brûlée\"", Map.of("backend", "process")),
            new Event.ExecutorAdded(
                    at(2),
                    new ExecutorInfo(
                            "1",
                            "127.0.0.1",
                            "tcp://127.0.0.1:40001",
                            4242,
                            2,
                            1 << 30,
                            Map.of("gpu", List.of("0", "1")),
                            Map.of("zone", "a"),
                            "/var/log/executor-1.log")),
            new Event.JobStarted(
                    at(3),
                    1,
                    "count words",
                    List.of(SPLIT, new StageInfo(11, "collect", "result", 1, List.of(10L))),
                    Map.of()),
            new Event.JobWaiting(at(4), 1, "no executor has a free slot"),
            new Event.StageStarted(at(5), 1, SPLIT, 2),
            new Event.AttemptLaunched(at(6), FIRST),
            new Event.ExecutorReported(
                    at(7), "1", 50 << 20, Map.of(100L, new Measurements(Map.of(Metric.RUN_NANOS, 900L), Map.of()))),
            new Event.AttemptEnded(
                    at(8), FIRST, AttemptStatus.SUCCEEDED, "", new Measurements(METRICS, Map.of("blank lines", 12L))),
            new Event.EventsLost(at(9), 3),
            new Event.AttemptEnded(
                    at(10),
                    new AttemptInfo(102, 1, 10, 1, 1, "1", AttemptInfo.Purpose.RETRY),
                    AttemptStatus.FAILED,
                    "java.lang.ArithmeticException: / by zero",
                    Measurements.NONE),
            new Event.StageEnded(at(11), 10, false),
            new Event.JobEnded(
                    at(12),
                    1,
                    JobStatus.FAILED,
                    "partition 1 failed",
                    "java.lang.ArithmeticException: / by zero\n\tat Words.split(Words.java:9)\n"),
            new Event.ExecutorRemoved(at(13), "1", "exited with status 137"),
            new Event.ApplicationEnded(at(14)));

    private static final List<Event> SINCE_VERSION_2 = List.of(
            new Event.RangeLaunched(at(9), FIRST.plus(10), 3),
            new Event.RangeEnded(at(9), FIRST.plus(10), 2, AttemptStatus.SUCCEEDED, "", ran(9)),
            new Event.OutputPrinted(
                    at(9),
                    "1",
                    List.of(
                            new OutputLine("1", 1, 10, 0, 100, "a \"word\""),
                            new OutputLine("1", -1, -1, -1, -1, "up")),
                    7),
            new Event.AttemptStack(at(9), FIRST, 5_000_000_000L, "RUNNABLE", List.of("Words.split(Words.java:8)")),
            new Event.StageSampled(at(9), 10, Map.of(List.of("Words.count", "Words.split"), 4)),
            new Event.AttemptThrew(at(9), FIRST, "java.lang.Error\n\tat Words.split(Words.java:9)\n", List.of("last")));

    static final List<Event> EVENTS = Stream.of(
                    VERSION_1.subList(0, 9), SINCE_VERSION_2, VERSION_1.subList(9, VERSION_1.size()))
            .flatMap(List::stream)
            .toList();

    static Path sample() throws Exception {
        return sample(Format.VERSION);
    }

    private static Path sample(int version) throws Exception {
        return Path.of(
                FormatTest.class.getResource("version-" + version + ".jsonl").toURI());
    }

    static List<Event> read(Path file) {
        List<Event> events = new ArrayList<>();
        EventLog.readRanges(file, events::add);
        return events;
    }

    @Test
    void theSampleHasEveryKindOfEventAndEveryMetric() {
        assertThat(EVENTS.stream().<Class<?>>map(Event::getClass))
                .hasSameElementsAs(Set.of(Event.class.getPermittedSubclasses()));
        assertThat(METRICS).containsOnlyKeys(Metric.values());
    }

    @Test
    void theSampleOfVersion1IsRead() throws Exception {
        List<Event> events = new ArrayList<>();
        EventLog.read(sample(1), events::add);

        assertThat(events).isEqualTo(VERSION_1).isEqualTo(read(sample(1)));
    }

    @Test
    void rangesAreReadAsSingleAttemptsUnlessAskedFor() throws Exception {
        List<Event> events = new ArrayList<>();
        EventLog.read(sample(), events::add);

        assertThat(events)
                .hasSize(EVENTS.size() + 3)
                .containsSequence(
                        new Event.AttemptLaunched(at(9), FIRST.plus(10)),
                        new Event.AttemptLaunched(at(9), FIRST.plus(11)),
                        new Event.AttemptLaunched(at(9), FIRST.plus(12)),
                        new Event.AttemptEnded(at(9), FIRST.plus(10), AttemptStatus.SUCCEEDED, "", ran(5)),
                        new Event.AttemptEnded(at(9), FIRST.plus(11), AttemptStatus.SUCCEEDED, "", ran(4)));
    }

    @Test
    void theSampleIsRead() throws Exception {
        assertThat(read(sample())).isEqualTo(EVENTS);
    }

    @Test
    void theSampleIsWhatIsWritten(@TempDir Path directory) throws Exception {
        Path file = directory.resolve("log");
        Listener log = Script.eventLog(file);
        for (Event event : EVENTS) {
            log.onEvent(event);
        }
        log.close();

        String written = Files.readString(file).replaceFirst("\"time\":\\d+", "\"time\":1767607200000000");
        assertThat(written.lines()).containsExactlyElementsOf(Files.readAllLines(sample()));
    }

    @Test
    void propertiesOfAJobAreKept(@TempDir Path directory) throws Exception {
        Event started = new Event.JobStarted(at(3), 1, "report", List.of(SPLIT), Map.of("request", "a \"7\"\n"));
        Path file = directory.resolve("log");
        Listener log = Script.eventLog(file);
        log.onEvent(started);
        log.close();

        assertThat(read(file)).containsExactly(started);
    }

    @Test
    void coresOfAStageAreKept(@TempDir Path directory) throws Exception {
        Event started = new Event.StageStarted(at(3), 1, new StageInfo(10, "train", "result", 2, List.of(), 4), 2);
        Path file = directory.resolve("log");
        Listener log = Script.eventLog(file);
        log.onEvent(started);
        log.close();

        assertThat(read(file)).containsExactly(started);
    }

    private static Measurements ran(long nanos) {
        return new Measurements(Map.of(Metric.RUN_NANOS, nanos), Map.of());
    }

    private static Instant at(long micros) {
        return Instant.parse("2026-01-05T10:00:00Z").plusNanos(micros * 1000);
    }
}
